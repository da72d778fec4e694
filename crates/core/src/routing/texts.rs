//! One text or several, for a trigger.

/// One text, or an array, a slice or a `Vec` of them.
pub trait IntoTexts {
    /// Each of them.
    fn into_texts(self) -> Vec<String>;
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl IntoTexts for $text {
            fn into_texts(self) -> Vec<String> {
                vec![self.into()]
            }
        }

        impl IntoTexts for &[$text] {
            fn into_texts(self) -> Vec<String> {
                self.iter().map(ToString::to_string).collect()
            }
        }

        impl<const N: usize> IntoTexts for [$text; N] {
            fn into_texts(self) -> Vec<String> {
                self.as_slice().into_texts()
            }
        }

        impl IntoTexts for Vec<$text> {
            fn into_texts(self) -> Vec<String> {
                self.as_slice().into_texts()
            }
        }
    )*};
}

texts!(&str, &String, String);

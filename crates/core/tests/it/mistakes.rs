//! What the compiler says of likely mistakes. `TRYBUILD=overwrite` records it anew.

#[test]
fn likely_mistakes_get_readable_errors() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}

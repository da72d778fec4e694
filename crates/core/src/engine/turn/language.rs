//! Which language a turn is in.

use std::panic::{AssertUnwindSafe, catch_unwind};

use botmesh_internal::records::{Cue, LanguageSource};
use botmesh_spi::Id;

use super::{Attempt, Space};
use crate::{
    Failure, Language, Outcome,
    context::{View, decode},
    language::PROFILE_KEY,
};

impl Attempt {
    pub(crate) fn language(&self) -> Language {
        let resolved = self.progress.lock().record.language.clone();
        match resolved {
            Some(stored) => Language::read(stored),
            None => self.wiring.language(None, self.newest().sender.language.as_deref(), || None),
        }
    }

    pub(crate) fn detected_language(&self) -> Option<Id> {
        self.wiring.catalog.is_multilingual().then(|| self.language().detected())?
    }

    /// Returns whether the bot serves it.
    pub(crate) fn set_language(&self, wanted: &str) -> bool {
        let served = self.wiring.catalog.serving(wanted);
        served.map(|tag| self.amend(|it| it.language = Some((tag, LanguageSource::Set)))).is_some()
    }

    /// Works it out from the view's text, unless something that does not depend on the text has won.
    /// A bot with one language has nothing to choose, and is spared the read.
    pub(super) async fn resolve_language(&self, view: &View) -> Outcome {
        if self.wiring.catalog.is_multilingual() {
            Box::pin(self.choose_language(view)).await
        } else {
            Ok(())
        }
    }

    async fn choose_language(&self, view: &View) -> Outcome {
        let earlier = self.progress.lock().record.language.clone();
        if earlier.is_some_and(|(_, it)| {
            !matches!(it, LanguageSource::Detector | LanguageSource::Default)
        }) {
            return Ok(());
        }
        let chosen = self.get(Space::Profile, PROFILE_KEY).await;
        let chosen: Option<String> = chosen.and_then(|json| decode(PROFILE_KEY, &json).ok());
        let detect = || {
            let mut detectors =
                self.wiring.hooks.detectors.iter().filter(|_| !view.text.is_empty());
            detectors
                .find_map(|detect| detect(&view.text))
                .map(Id::from)
                .or_else(|| self.remembered_language())
        };
        let reported = self.newest().sender.language.as_deref();
        let choose = || self.wiring.language(chosen.as_deref(), reported, detect);
        let language = catch_unwind(AssertUnwindSafe(choose)).map_err(Failure::from_panic)?;
        self.amend(|record| record.language = Some(language.stored()));
        Ok(())
    }

    /// What was detected of the turn that this one follows from.
    fn remembered_language(&self) -> Option<Id> {
        match self.cue.as_deref() {
            Some(Cue::Idle { language, .. }) => language.clone(),
            _ => self.paused.as_ref()?.language.clone(),
        }
    }
}

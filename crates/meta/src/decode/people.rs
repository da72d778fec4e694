//! Who an item is about. The engine links a person's ids for good, so a doubtful one is left out.

use std::collections::HashMap;

use botmesh_graph::wire::Scalar;
use botmesh_spi::{Id, Sender, lenient::Unreadable};
use serde_json::Value;

/// The keys under which an item has a person's phone number, business-scoped id and parent id.
pub(super) type Keys = [&'static str; 3];

pub(super) const CONTACT: Keys = ["wa_id", "user_id", "parent_user_id"];
pub(super) const FROM: Keys = ["from", "from_user_id", "from_parent_user_id"];
pub(super) const TO: Keys = ["to", "to_user_id", "to_parent_user_id"];
pub(super) const RECIPIENT: Keys =
    ["recipient_id", "recipient_user_id", "recipient_parent_user_id"];

/// The ids that one item gives for one person.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Ids {
    pub(super) phone: Option<Scalar>,
    pub(super) user: Option<Scalar>,
    pub(super) parent: Option<Scalar>,
}

impl Ids {
    pub(super) fn of(item: &Value, keys: Keys) -> Self {
        let [phone, user, parent] = keys.map(|key| Scalar::of(&item[key]));
        Self { phone, user, parent }
    }

    fn or(self, other: Self) -> Self {
        Self {
            phone: self.phone.or(other.phone),
            user: self.user.or(other.user),
            parent: self.parent.or(other.parent),
        }
    }

    fn all(&self) -> impl Iterator<Item = &Id> {
        [&self.phone, &self.user, &self.parent].into_iter().flatten().map(|id| &id.0)
    }

    fn contradict(&self, other: &Self) -> bool {
        match (&self.user, &other.user, &self.phone, &other.phone) {
            (Some(ours), Some(theirs), ..) | (.., Some(ours), Some(theirs)) => ours != theirs,
            _ => false,
        }
    }

    pub(super) fn into_sender(self) -> Option<Sender> {
        let mut ids = [self.phone, self.user].into_iter().flatten();
        let mut sender = Sender::new(ids.next().or(self.parent)?.0);
        add_aliases(&mut sender, ids.map(|id| id.0));
        Some(sender)
    }
}

pub(super) fn add_aliases(sender: &mut Sender, ids: impl IntoIterator<Item = Id>) {
    for id in ids {
        if id != sender.id && !sender.aliases.contains(&id) {
            sender.aliases.push(id);
        }
    }
}

pub(super) fn username(profile: &Value) -> Option<Id> {
    let name = profile["username"].as_str()?.trim_start_matches('@');
    (!name.is_empty()).then(|| name.into())
}

/// The `contacts` of a change.
pub(super) struct Contacts<'a> {
    all: Vec<(Ids, &'a Value)>,
    /// The place of the contact with each id, or `None` if different contacts claim it.
    places: HashMap<Id, Option<usize>>,
}

impl<'a> Contacts<'a> {
    pub(super) fn new(contacts: &'a [Value]) -> Self {
        let all: Vec<_> =
            contacts.iter().map(|it| (Ids::of(it, CONTACT), &it["profile"])).collect();
        let mut places = HashMap::new();
        for (place, (ids, _)) in all.iter().enumerate() {
            for id in ids.all() {
                let first = places.entry(id.clone()).or_insert(Some(place));
                *first = first.filter(|&first| !all[first].0.contradict(ids));
            }
        }
        Self { all, places }
    }

    /// The person with these ids, with what their contact adds.
    pub(super) fn find(&self, ids: Ids) -> Option<Sender> {
        let claimant = |id| Some(&self.all[(*self.places.get(id)?)?]);
        let contact = ids.all().filter_map(claimant).find(|(theirs, _)| !theirs.contradict(&ids));
        let Some((theirs, profile)) = contact else { return ids.into_sender() };
        let mut sender = ids.or(theirs.clone()).into_sender()?;
        sender.name = profile["name"].as_str().filter(|it| !it.is_empty()).map(Into::into);
        sender.username = username(profile);
        Some(sender)
    }

    /// The same, but an item that names nobody is the only contact's.
    pub(super) fn author(&self, ids: Ids) -> Result<Sender, Unreadable> {
        let ids = match self.all.as_slice() {
            [(only, _)] if ids == Ids::default() => only.clone(),
            _ => ids,
        };
        self.find(ids).ok_or(Unreadable::Shape)
    }
}

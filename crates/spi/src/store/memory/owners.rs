//! The owners that have records, each under a number that is quicker to follow than its id.

use foldhash::HashMap;
use slab::Slab;

use super::shelf::{Row, Shelf};
use crate::{Id, store::Kind};

#[derive(Default)]
pub(super) struct Owners {
    numbers: HashMap<Id, usize>,
    all: Slab<Owner>,
    /// The last to be found. A batch mostly names one owner over and over.
    recent: usize,
}

struct Owner {
    id: Id,
    /// None is empty.
    shelves: Vec<(Kind, Shelf)>,
}

impl Owners {
    pub(super) fn find(&mut self, id: &Id) -> Option<usize> {
        if self.all.get(self.recent).is_none_or(|recent| recent.id != *id) {
            self.recent = *self.numbers.get(id)?;
        }
        Some(self.recent)
    }

    pub(super) fn find_or_add(&mut self, id: &Id) -> usize {
        self.find(id).unwrap_or_else(|| {
            // Room for what a chat has after its first turn.
            self.recent = self.all.insert(Owner { id: id.clone(), shelves: Vec::with_capacity(6) });
            self.numbers.insert(id.clone(), self.recent);
            self.recent
        })
    }

    pub(super) fn id(&self, owner: usize) -> &Id {
        &self.all[owner].id
    }

    pub(super) fn shelf(&self, owner: usize, kind: Kind) -> Option<&Shelf> {
        self.all.get(owner)?.shelves.iter().find(|(it, _)| *it == kind).map(|(_, shelf)| shelf)
    }

    pub(super) fn shelf_or_add(&mut self, owner: usize, kind: Kind) -> &mut Shelf {
        let shelves = &mut self.all[owner].shelves;
        match shelves.iter().position(|(it, _)| *it == kind) {
            Some(index) => &mut shelves[index].1,
            None => &mut shelves.push_mut((kind, Shelf::default())).1,
        }
    }

    /// Removes a row, and with the last one its owner.
    pub(super) fn remove(&mut self, owner: usize, kind: Kind, seq: u64, name: &Id) -> Option<Row> {
        let shelves = &mut self.all[owner].shelves;
        let index = shelves.iter().position(|(it, _)| *it == kind)?;
        let row = shelves[index].1.remove(seq, name);
        if shelves[index].1.is_empty() {
            shelves.swap_remove(index);
        }
        if shelves.is_empty() {
            self.numbers.remove(&self.all.remove(owner).id);
        }
        row
    }
}

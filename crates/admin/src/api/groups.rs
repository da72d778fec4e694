//! Cutting a transcript into pages, and a page into turns.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use botmesh_core::{Bot, ChatKey, Content, Entry, Error, Said, TurnRecord};

/// Past this many rows, a page ends even within a turn.
const MOST_ROWS: usize = 1000;

/// A row this far from the start of its turn, as when a dead letter is retried, stands where it was
/// sent. Otherwise nobody would see it, and its page would have to hold all that came between.
const REACH: u64 = 100;

/// Rows in order, by the place of their group, which is never above a row's `seq`.
pub(super) type Groups = BTreeMap<u64, Vec<Entry>>;

fn place(row: &Entry) -> u64 {
    row.turn.filter(|turn| row.seq.saturating_sub(*turn) <= REACH).unwrap_or(row.seq)
}

fn share_turn(row: &Entry, other: &Entry) -> bool {
    row.turn.is_some() && row.turn == other.turn
}

/// The newest groups below `before`: at least `limit`, and as many more as it takes to split no turn,
/// since turns overlap. With them comes the next page's `before`.
pub(super) async fn read<Rows: Future<Output = Result<Vec<Entry>, Error>>>(
    transcript: impl Fn(Option<u64>, usize) -> Rows,
    mut before: Option<u64>,
    limit: usize,
) -> Result<(Groups, Option<u64>), Error> {
    let (mut rows, mut seen, mut lowest) = (Vec::<Entry>::new(), BTreeSet::new(), u64::MAX);
    let next = 'reading: loop {
        // Each read is larger, so that a long turn takes few.
        let wanted = (3 * limit).max(rows.len()).min(MOST_ROWS + 1 - rows.len());
        let older = transcript(before, wanted).await?;
        if older.is_empty() {
            break None;
        }
        for row in older.into_iter().rev() {
            let is_whole = row.seq < lowest && !rows.last().is_some_and(|it| share_turn(it, &row));
            if seen.len() >= limit && is_whole || rows.len() == MOST_ROWS {
                break 'reading Some(row.seq + 1);
            }
            seen.insert(row.turn.unwrap_or(row.seq));
            lowest = lowest.min(place(&row));
            before = Some(row.seq);
            rows.push(row);
        }
    };

    let (mut groups, mut places) = (Groups::new(), BTreeMap::new());
    for row in rows.into_iter().rev() {
        // A turn that goes on and on, such as a long stream, stays in one piece.
        let earlier = places.get(&row.turn).filter(|_| row.turn.is_some()).copied();
        let goes_on = earlier.filter(|(_, seq)| row.seq - seq <= REACH);
        let at = goes_on.map_or_else(|| place(&row), |(at, _)| at);
        places.insert(row.turn, (at, row.seq));
        add(groups.entry(at).or_default(), row);
    }
    Ok((groups, next))
}

/// A streamed reply is one message and many edits, and is shown as the customer has it.
fn add(group: &mut Vec<Entry>, row: Entry) {
    if let Said::Bot(new) = &row.said
        && let Content::Edit { target, text } = &new.content
        && row.status.was_sent()
    {
        let shown = group.iter_mut().filter(|it| it.status.was_sent()).find_map(|it| {
            let Said::Bot(sent) = &mut it.said else { return None };
            let shows = match &sent.content {
                Content::Edit { target, .. } => target,
                _ => &sent.id,
            };
            (shows == target).then(|| Arc::make_mut(sent).content.text_mut())?
        });
        if let Some(shown) = shown {
            return shown.clone_from(text);
        }
    }
    group.push(row);
}

/// The records of those of the groups' turns that have ended, by number.
pub(super) async fn turns(
    bot: &Bot,
    chat: &ChatKey,
    groups: &Groups,
) -> Result<BTreeMap<u64, TurnRecord>, Error> {
    let mut wanted: BTreeSet<_> = groups.values().filter_map(|rows| rows[0].turn).collect();
    let mut found = BTreeMap::new();
    // Others may lie between them: any number before a retried turn, and timers' that have no row.
    while let Some(highest) = wanted.last() {
        let turns = bot.turns(chat, Some(highest + 1), 2 * wanted.len()).await?;
        let reached = turns.first().map_or(0, |turn| turn.number);
        wanted.retain(|number| *number < reached);
        found.extend(turns.into_iter().map(|turn| (turn.number, turn)));
    }
    Ok(found)
}

//! Waiting timers, in one list for each delay. This module never reads a clock.
//!
//! Timers of one delay come due in the order they were set, so adding and removing take constant
//! time, and only the lists need sorting. As in Node, all the due timers of one list run before
//! those of the next.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

/// Whole milliseconds since the runtime started.
pub type Millis = u64;

/// Where a waiting timer is.
#[derive(Clone, Copy)]
pub struct Slot(u32);

struct Link<T> {
    /// `None` while the slot is free.
    item: Option<T>,
    delay: u32,
    due: Millis,
    previous: Option<Slot>,
    next: Option<Slot>,
}

/// When a list is next looked at, and a serial number to break ties.
type Rank = (Millis, u64);

struct List {
    first: Slot,
    last: Slot,
    rank: Rank,
}

pub struct TimerLists<T> {
    links: Vec<Link<T>>,
    free: Vec<Slot>,
    /// By delay. None is empty.
    lists: FxHashMap<u32, List>,
    delays: BTreeMap<Rank, u32>,
    serial: u64,
}

impl<T> TimerLists<T> {
    pub fn new() -> TimerLists<T> {
        TimerLists {
            links: Vec::new(),
            free: Vec::new(),
            lists: FxHashMap::default(),
            delays: BTreeMap::new(),
            serial: 0,
        }
    }

    fn link(&mut self, slot: Slot) -> &mut Link<T> {
        &mut self.links[slot.0 as usize]
    }

    fn list(&mut self, delay: u32) -> &mut List {
        self.lists.get_mut(&delay).expect("a waiting timer is in the list of its delay")
    }

    fn rank(&mut self, delay: u32, due: Millis) -> Rank {
        self.serial += 1;
        self.delays.insert((due, self.serial), delay);
        (due, self.serial)
    }

    pub fn insert(&mut self, item: T, start: Millis, delay: u32) -> Slot {
        let due = start + Millis::from(delay);
        let slot = self.free.pop().unwrap_or(Slot(self.links.len() as u32));
        let previous = self.lists.get_mut(&delay).map(|list| std::mem::replace(&mut list.last, slot));
        let link = Link { item: Some(item), delay, due, previous, next: None };
        match self.links.get_mut(slot.0 as usize) {
            Some(free) => *free = link,
            None => self.links.push(link),
        }
        if let Some(previous) = previous {
            self.link(previous).next = Some(slot);
        } else {
            let rank = self.rank(delay, due);
            self.lists.insert(delay, List { first: slot, last: slot, rank });
        }
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Option<T> {
        let item = self.link(slot).item.take()?;
        let Link { delay, previous, next, .. } = *self.link(slot);
        previous.inspect(|&previous| self.link(previous).next = next);
        next.inspect(|&next| self.link(next).previous = previous);
        match (previous, next) {
            (Some(_), Some(_)) => {}
            (Some(previous), None) => self.list(delay).last = previous,
            (None, Some(next)) => self.list(delay).first = next,
            (None, None) => drop(self.delays.remove(&self.lists.remove(&delay)?.rank)),
        }
        self.free.push(slot);
        Some(item)
    }

    /// Each timer and when it is due, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&T, Millis)> {
        self.links.iter().filter_map(|link| Some((link.item.as_ref()?, link.due)))
    }

    /// No timer is due before this.
    pub fn next_due(&self) -> Option<Millis> {
        self.delays.first_key_value().map(|(&(due, _), _)| due)
    }

    /// With when it was due.
    pub fn pop_due(&mut self, now: Millis) -> Option<(T, Millis)> {
        loop {
            let (_, &delay) = self.delays.first_key_value().filter(|&(&(due, _), _)| due <= now)?;
            let first = self.list(delay).first;
            let due = self.link(first).due;
            if due <= now {
                return Some((self.remove(first)?, due));
            }
            self.delays.pop_first();
            self.list(delay).rank = self.rank(delay, due);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(lists: &mut TimerLists<char>, now: Millis) -> String {
        std::iter::from_fn(|| Some(lists.pop_due(now)?.0)).collect()
    }

    #[test]
    fn a_late_loop_runs_list_by_list() {
        let mut lists = TimerLists::new();
        for (item, start, delay) in [('a', 0, 10), ('b', 0, 15), ('c', 9, 10), ('d', 30, 10)] {
            lists.insert(item, start, delay);
        }
        assert_eq!(due(&mut lists, 9), "");
        assert_eq!(due(&mut lists, 39), "acb");
        assert_eq!(lists.next_due(), Some(40));
    }

    #[test]
    fn any_timer_can_be_removed_and_its_slot_used_again() {
        let mut lists = TimerLists::new();
        let slots: Vec<Slot> = "abcde".chars().map(|item| lists.insert(item, 0, 1)).collect();
        assert_eq!([0, 2, 4].map(|index| lists.remove(slots[index])), ['a', 'c', 'e'].map(Some));
        lists.insert('f', 0, 1);
        assert_eq!(lists.links.len(), 5);
        assert_eq!(due(&mut lists, 1), "bdf");
        assert_eq!(lists.next_due(), None);
    }
}

//! The queues behind `MessagePort`s. They hold nothing of any heap, so an end may go to any thread.
//!
//! What must stay true:
//! - Messages leave an inbox in the order they came, and news of the peer's closing comes after them.
//! - Nothing that holds an [`End`] is dropped under a lock, since that takes the lock of its peer.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use crate::Completer;
use crate::api::clone::Message;
use crate::sync::lock;

#[derive(Default)]
struct Inbox {
    messages: VecDeque<Message>,
    is_peer_closed: bool,
    /// Completed at the next change.
    bell: Option<Completer<()>>,
}

impl Inbox {
    fn ring(&mut self) {
        if let Some(bell) = self.bell.take() {
            bell.complete(());
        }
    }
}

impl Drop for Inbox {
    /// Unread messages may hold ports with unread messages, to any depth.
    fn drop(&mut self) {
        while let Some(message) = self.messages.pop_front() {
            message.ports().iter().for_each(|end| self.messages.append(&mut lock(&end.inbox).messages));
        }
    }
}

/// The way to an inbox, which does not keep it.
#[derive(Clone, Default)]
pub struct Address(Weak<Mutex<Inbox>>);

impl Address {
    pub fn send(&self, message: Message) {
        if let Some(inbox) = self.0.upgrade() {
            let mut inbox = lock(&inbox);
            inbox.messages.push_back(message);
            inbox.ring();
        }
    }

    pub fn exists(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn leads_to(&self, end: &End) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&end.inbox)
    }
}

/// The peer's address. Dropping it tells the peer that the channel has closed.
#[derive(Default)]
pub struct Link(pub Address);

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(inbox) = self.0.0.upgrade() {
            let mut inbox = lock(&inbox);
            inbox.is_peer_closed = true;
            inbox.ring();
        }
    }
}

/// By default it has no peer, and gets only what is sent to its address.
#[derive(Default)]
pub struct End {
    inbox: Arc<Mutex<Inbox>>,
    pub link: Arc<Link>,
}

impl End {
    pub fn pair() -> [End; 2] {
        let (mut first, mut second) = (End::default(), End::default());
        (first.link, second.link) = (Link(second.address()).into(), Link(first.address()).into());
        [first, second]
    }

    pub fn address(&self) -> Address {
        Address(Arc::downgrade(&self.inbox))
    }

    pub fn peer(&self) -> &Address {
        &self.link.0
    }

    pub fn receive(&self) -> Option<Message> {
        lock(&self.inbox).messages.pop_front()
    }

    pub fn unread(&self) -> usize {
        lock(&self.inbox).messages.len()
    }

    /// Whether there is no message, and never will be.
    pub fn is_finished(&self) -> bool {
        let inbox = lock(&self.inbox);
        inbox.is_peer_closed && inbox.messages.is_empty()
    }

    /// Replaces the bell. It rings at once if there already is something to do.
    pub fn set_bell(&self, bell: Option<Completer<()>>, wants_messages: bool) {
        let mut inbox = lock(&self.inbox);
        inbox.bell = bell;
        if if inbox.messages.is_empty() { inbox.is_peer_closed } else { wants_messages } {
            inbox.ring();
        }
    }
}

//! The files that were chosen, and the recordings that are on their way.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shared::api::{Id, NewSubmission, WITHDRAW, find_recordings};

use super::recording::{Picked, Recording};
use super::transfer::{Phase, Transfer};
use crate::api::call;
use crate::ui::attempt;

#[derive(Clone, Copy)]
pub struct Outbox {
    picked: RwSignal<Vec<Picked>, LocalStorage>,
    pub transfers: RwSignal<Vec<Transfer>>,
    /// Submissions that were sent whole or cancelled, which a list from before that still calls unfinished.
    pub settled: StoredValue<Vec<Id>>,
    /// Fires when the server's list of submissions has changed by our doing.
    pub sent: Trigger,
    /// One recording at a time, so that the first is checked and processed while the others travel.
    turn: StoredValue<Arc<futures::lock::Mutex<()>>>,
}

impl Outbox {
    pub fn new() -> Self {
        let transfers = RwSignal::<Vec<Transfer>>::default();
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if transfers.read_untracked().iter().any(Transfer::is_moving) {
                event.prevent_default();
            }
        });
        Self {
            picked: RwSignal::new_local(Vec::new()),
            transfers,
            settled: StoredValue::default(),
            sent: Trigger::new(),
            turn: StoredValue::default(),
        }
    }

    /// Files add up, since a phone keeps videos and tables in different places. One of the same path takes the other's place.
    pub fn add(self, new: Vec<Picked>) {
        let paths: std::collections::BTreeSet<&str> = new.iter().map(|picked| picked.path.as_str()).collect();
        self.picked.write().retain(|old| !paths.contains(old.path.as_str()));
        self.picked.write().extend(new);
    }

    pub fn chosen(self) -> Vec<Recording> {
        let picked = self.picked.read();
        let found = find_recordings(&picked.iter().map(|picked| picked.path.clone()).collect::<Vec<_>>());
        let recording = |found: shared::api::Found| {
            let with_file = |(index, path): (usize, String)| (index, Picked { path, file: picked[index].file.clone() });
            let (indices, files) = found.files.into_iter().map(with_file).unzip();
            Recording { name: found.name, files, indices }
        };
        found.into_iter().map(recording).collect()
    }

    /// A calibration that others share stays.
    pub fn leave_out(self, indices: &[usize]) {
        let others = self.chosen().into_iter().filter(|recording| recording.indices != indices);
        let kept: std::collections::BTreeSet<usize> = others.flat_map(|recording| recording.indices).collect();
        self.picked.update(|picked| *picked = kept.iter().map(|&index| picked[index].clone()).collect());
    }

    pub fn send(self, about: NewSubmission) {
        for recording in self.chosen() {
            let transfer = Transfer::new(recording, about.clone());
            self.transfers.write().push(transfer.clone());
            self.start(&transfer);
        }
        self.picked.write().clear();
    }

    pub fn start(self, transfer: &Transfer) {
        let own = transfer.clone();
        let (sending, handle) = abortable(async move {
            own.phase.set(Phase::Waiting);
            let turn = self.turn.get_value();
            let _turn = turn.lock().await;
            match own.send().await {
                Ok(()) => self.forget(&own),
                Err(error) => own.phase.set(Phase::Stopped(error)),
            }
        });
        transfer.running.set_value(Some(handle));
        spawn_local(async { _ = sending.await });
    }

    /// Also removes what the server has of it.
    pub fn cancel(self, transfer: &Transfer) {
        transfer.running.read_value().iter().for_each(AbortHandle::abort);
        self.forget(transfer);
        if let Some(id) = transfer.submission.get_untracked() {
            attempt(async move { call(WITHDRAW, &[&id], &()).await.map(|()| self.sent.notify()) });
        }
    }

    fn forget(self, transfer: &Transfer) {
        self.settled.write_value().extend(transfer.submission.get_untracked());
        self.transfers.write().retain(|each| each.key != transfer.key);
        self.sent.notify();
    }
}

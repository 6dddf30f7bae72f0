//! `kill -9` at seeded moments of upload, processing and publishing.

use std::path::Path;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use shared::api::{self, Status};

use super::fixtures::*;
use crate::server::{Server, eventually, scratch};

const RECORDINGS: usize = 5;
const KILLS: usize = 20;

struct Trial {
    server: Server,
    random: StdRng,
    kills: usize,
}

#[test]
fn twenty_kills_lose_nothing_and_repeat_nothing() {
    let folder = scratch();
    let first = short_recording(folder.path(), "take");
    let mut trial = Trial { server: Server::with(&["--threads", "1"]), random: StdRng::seed_from_u64(7), kills: 0 };
    for number in 1..=RECORDINGS {
        let recording = variant_of(&first, number);
        trial.kill_during_upload(&recording);
        let id = trial.server.owner().upload(&recording, &Default::default());
        // The check, or the moment at which it makes the episode.
        trial.kill_within_ms(500);
        let job = eventually("a job's process", || JobProcess::of(trial.server.process_id()));
        trial.kill_within_ms(400);
        job.await_death();
        let episode = trial.server.owner().call(api::SUBMISSION, &[&id], &()).episode.unwrap();
        trial.kill_during_publishing(&episode);

        let owner = trial.server.owner();
        assert!(matches!(owner.outcome(&id).status, Status::Done(_)));
        assert_whole(&owner, &episode, &recording);
    }
    let owner = trial.server.owner();
    let data = trial.server.data();
    assert_eq!(trial.kills, KILLS);
    assert_eq!([jobs_ended(&owner, "check"), jobs_ended(&owner, "process")], [[RECORDINGS, 0, 0]; 2]);
    let results: Vec<String> = all_episodes(&owner)
        .into_iter()
        .map(|each| format!("files/episodes/{}/{}/", each.id, each.outcome.unwrap().revision))
        .collect();
    assert_eq!(results.len(), RECORDINGS);
    let belongs =
        |name: &String| name.starts_with("catalogue") || results.iter().any(|result| name.starts_with(result));
    eventually("leftovers to go", || files_in(&data).iter().all(belongs).then_some(()));
}

impl Trial {
    /// Whatever shows after the restart is whole.
    fn kill_within_ms(&mut self, max_ms: u64) {
        std::thread::sleep(Duration::from_micros(self.random.random_range(0..max_ms * 1000)));
        self.server.kill();
        self.kills += 1;
        self.server.resume();
        let owner = self.server.owner();
        for episode in all_episodes(&owner) {
            assert!(episode.outcome.is_some() != episode.job.is_some(), "{episode:?}");
            if episode.outcome.is_some() {
                // No folder, so the videos are not compared here.
                assert_whole(&owner, &episode.id, Path::new(""));
            }
        }
    }

    fn kill_during_upload(&mut self, recording: &Path) {
        const CHUNK_BYTES: usize = 8000;
        let owner = self.server.owner();
        let (_, mut uploads) = owner.announce(recording, &Default::default());
        let chunks: usize = uploads.iter().map(|(_, bytes)| bytes.len().div_ceil(CHUNK_BYTES)).sum();
        let moment = self.random.random_range(1..chunks / 2);
        let (reached, wait) = std::sync::mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let reached = reached;
                for (upload, bytes) in &mut uploads {
                    // The last byte is held back, in case the kill comes late.
                    for chunk in bytes[..bytes.len() - 1].chunks(CHUNK_BYTES) {
                        let Ok(reply) = owner.append(&upload.id, upload.offset, chunk) else { return };
                        assert_eq!(reply.status(), 204);
                        upload.offset += chunk.len() as u64;
                        reached.send(()).unwrap();
                    }
                }
            });
            wait.iter().nth(moment).unwrap();
            self.kill_within_ms(5);
        });
        let (_, after) = self.server.owner().announce(recording, &Default::default());
        for ((acknowledged, _), (kept, _)) in uploads.iter().zip(&after) {
            assert!(
                kept.id == acknowledged.id && kept.offset >= acknowledged.offset,
                "{acknowledged:?} became {kept:?}"
            );
        }
    }

    /// From the first file of a result in the store.
    fn kill_during_publishing(&mut self, episode: &str) {
        let folder = self.server.data().join("files/episodes").join(episode);
        let is_result = |entry: std::fs::DirEntry| !entry.file_name().to_string_lossy().ends_with("preview");
        let start = std::time::Instant::now();
        while !std::fs::read_dir(&folder).is_ok_and(|entries| entries.flatten().any(is_result)) {
            assert!(start.elapsed().as_secs() < 300, "no result came");
            std::thread::sleep(Duration::from_millis(1));
        }
        self.kill_within_ms(15);
    }
}

//! What the server refuses, and why its jobs fail.

use std::fmt::Display;
use std::ops::Range;

const RAISE: &str = "Send a shorter recording, or ask whoever runs the server to raise";

findings! { OfServer:
    Unauthorised => Error Unauthorised,
        "You are not signed in, or your link has expired or was revoked.", "Sign in, or ask for a new link.";
    DeadLink => Error DeadLink,
        "This link has expired, was revoked, or is not whole.", "Ask whoever gave it to you for a new one.";
    WrongPassword => Error WrongPassword,
        "The name or password is wrong.", "Try again, or ask the owner for a link that resets your password.";
    TooManyAttempts { wait_minutes: u64 } => Error TooManyAttempts,
        "There have been too many wrong passwords.", "Wait {wait_minutes} minutes, then try again.";
    ShortPassword { min_characters: usize } => Error Invalid,
        "The password is too short.", "Choose one of at least {min_characters} characters; a few words will do.";
    OnlyFor { who: &'a str } => Error Forbidden, "You may not do this.", "It is for {who}.";
    MembersFile => Error Forbidden, "You may not do this.", "This file is for members.";
    OthersComment => Error Forbidden,
        "You may not do this.", "Only its author or the owner can delete a member's comment.";
    UnknownHost { host: &'a str } => Error UnknownHost, "This server does not answer to the name {host}.",
        "Whoever runs it can start it with that address as --public-url.";
    ForeignOrigin => Error ForeignOrigin, "The request came from a page at another address.",
        "Use the server's own pages. Behind a proxy, start it with the proxy's address as --public-url.";

    NotFound { what: &'a str } => Error NotFound,
        "There is no such {what}.", "It may have been deleted, or your link may be for something else.";
    Malformed { cause: &'a dyn Display } => Error Invalid,
        "The request is malformed: {cause}.", "See /api/openapi.json.";
    LargeRequest { max_mib: usize } => Error TooLarge, "The request is over {max_mib} MiB, or broke off.", "Send less.";
    EmptyText { what: &'a str } => Error Invalid, "The {what} is empty.", "Fill it in.";
    LongText { what: &'a str, max_characters: usize } => Error Invalid,
        "The {what} has over {max_characters} characters.", "Shorten it.";
    NoPage => Error NoPage, "This program was built without its page.", "Build it with ./run build.";
    Fault => Error ServerFault, "Something went wrong on the server.",
        "Try again. If it goes on, tell whoever runs the server: its log has the cause.";
    DiskFull => Error DiskFull, "The server's disk is full.",
        "Ask whoever runs the server to free some space, then try again. Nothing that was stored is lost.";

    MemberNameTaken { name: &'a str } => Error NameTaken,
        "There is a member called {name} already.", "Add your surname, or choose another name.";
    CollectionNameTaken { name: &'a str } => Error NameTaken,
        "There is a collection called {name} already.", "Choose another name.";
    Owner => Error Owner, "The owner cannot be removed.", "Remove other members only.";
    NotEmpty => Error NotEmpty,
        "This collection is not empty.", "Move or delete its episodes first, and let uploads to it finish.";
    RigInUse => Error RigInUse, "An upload link names this rig.", "Revoke that link first.";
    NoSource => Error NoSource,
        "This episode does not hold its recording.", "It was imported without its source folder. Upload the recording.";
    NoResult => Error NoResult, "This episode has no result yet.", "Wait until it has been processed.";
    ReasonAlone => Error Invalid, "A reason came without a decision.", "Send both.";
    TooManyTags { max: usize } => Error Invalid, "There are over {max} tags.", "Remove some.";
    TooManyClips { max: usize } => Error Invalid, "There are over {max} clips.", "Join some.";
    TooManyWords { max: usize } => Error Invalid, "There are too many words.", "Search for at most {max}.";
    TooManyComments { max: i64 } => Error TooLarge,
        "This episode has {max} comments, the most that it can.", "Have some of them deleted.";
    NoStretch { frames: &'a Range<usize> } => Error Invalid,
        "The frames from {} to {} are not a stretch of this episode." [frames.start, frames.end],
        "A range starts at frame 0 or later, and ends just after its last frame.";
    LargeExport { max_episodes: usize } => Error TooLarge,
        "One export holds at most {max_episodes} episodes.", "Export them in parts.";
    NothingToExport => Error NothingToExport, "There is nothing to export.",
        "Exports leave out rejected episodes and those without a result; a collection gives its approved ones.";
    NotReady => Error NotReady, "This export is not ready.", "Wait until its job has ended.";

    NoFiles => Error Invalid, "There are no files.", "Choose the recording's files.";
    TooManyFiles { max: usize } => Error TooLarge,
        "The recording has over {max} files.", "Split it into shorter recordings.";
    BadPath { path: &'a str } => Error Invalid, "{path:?} cannot be the name of a file here.", "Rename it.";
    RepeatedPath { path: &'a str } => Error Invalid,
        "The name {path} occurs twice.", "Send each recording in a folder of its own.";
    LargeRecording { max_gb: u64 } => Error TooLarge, "The recording is over {max_gb} GB.",
        "Split it into shorter recordings, or ask whoever runs the server to raise --max-upload-gb.";
    TooManyUnfinished { max: i64 } => Error TooLarge,
        "{max} uploads are unfinished already.", "Finish or remove some of them.";
    Accepted => Error Accepted, "This recording is an episode now.", "A member can delete the episode.";
    TusVersion => Error TusVersion, "This is not a request in tus 1.0.0.", "Send the header Tus-Resumable: 1.0.0.";
    TusType => Error TusType, "The body has the wrong type.", "See tus 1.0.0.";
    TusHeader { header: &'a str } => Error Invalid,
        "The header {header} is missing, or is not a number of bytes.", "Send it.";
    TusMetadata => Error Invalid, "Upload-Metadata is malformed.", "Its values are in base64.";
    TusNameless => Error Invalid,
        "The file has no name.", "Put `filename` in Upload-Metadata, with the extension .zip or .mcap.";
    WrongOffset => Error WrongOffset, "These are not the next bytes of the file.", "Ask for its offset with HEAD.";
    LongFile => Error TooLarge, "The file is longer than it was said to be.", "Send it anew.";
    BrokenOff => Error BrokenOff, "The upload broke off.", "Resume it.";

    NoVideos => Error NoVideos, "This is a calibration alone.", "Send it together with the videos and the IMU table.";
    Cancelled => Error Cancelled, "Processing was cancelled.", "The recording is kept, and can be processed again.";
    Interrupted { attempts: i64 } => Error Interrupted, "The job was interrupted {attempts} times.",
        "The recording is kept. Try again, or ask whoever runs the server: its log has the cause.";
    /// A child's last words, where they were no finding.
    Failed { said: &'a str } => Error Failed, "{said}", "";
    Crashed { status: &'a dyn Display } => Error Crashed, "The program that reads this recording crashed ({status}).",
        "One of its files may be damaged: copy them from the rig again. Nothing else was affected.";
    TimeCap { seconds: u64 } => Error TimeCap,
        "The job needed more than the {seconds} s that it may take.", "{RAISE} --job-time-s.";
    MemoryCap { mb: u64 } => Error MemoryCap,
        "The job needed more than the {mb} MB of memory that it may take.", "{RAISE} --job-memory-mb.";
}

//! The record of what was written holds through failures, kills and other writers.

use std::fs;
use std::path::Path;

use sindex_io::{Fault, IoError, Obstacle, Outputs, write_atomically};

fn outputs(folder: &Path) -> Outputs {
    Outputs::new(folder, "test").with_files(["a.txt", "b.txt"])
}

fn drafted(folder: &Path, text: &str) -> Outputs {
    let mut outputs = outputs(folder);
    for name in ["a.txt", "b.txt"] {
        outputs.draft_bytes(name, text.as_bytes()).unwrap();
    }
    outputs
}

fn texts(folder: &Path) -> [String; 2] {
    ["a.txt", "b.txt"].map(|name| fs::read_to_string(folder.join(name)).unwrap())
}

fn receipts_of_a(folder: &Path) -> Vec<String> {
    let listing = fs::read_dir(folder.join(".sindex/written-1/a.txt.receipts")).unwrap();
    listing
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn a_failure_or_an_edit_during_the_work_leaves_all_earlier_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    drafted(folder, "old").commit().unwrap();

    let mut failing = drafted(folder, "new");
    let full_disk = |path: &Path| write_atomically(path, |_| Err(std::io::ErrorKind::StorageFull.into()));
    assert_eq!(
        failing.draft("b.txt", full_disk).unwrap_err().path,
        folder.join("b.txt")
    );
    drop(failing);
    assert_eq!(texts(folder), ["old", "old"]);

    let late = drafted(folder, "new");
    fs::write(folder.join("b.txt"), "own").unwrap();
    let IoError { fault, .. } = late.commit().unwrap_err();
    assert!(matches!(fault, Fault::Protected(Obstacle::Changed)));
    assert_eq!(texts(folder), ["old", "own"]);
    assert_eq!(receipts_of_a(folder).len(), 1);
}

#[test]
fn a_kill_between_a_receipt_and_its_rename_blocks_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("a.txt"), "written without a receipt").unwrap();
    let vouched_for = || Outputs::new(folder, "test").with_files(["a.txt"]).vouched_for();

    let mut killed = vouched_for();
    killed.draft_bytes("a.txt", b"new").unwrap();
    std::mem::forget(killed);
    let receipt = receipts_of_a(folder)[0].replace("draft", "test.3-6be34445");
    fs::write(folder.join(".sindex/written-1/a.txt.receipts").join(receipt), "").unwrap();

    let mut next = vouched_for();
    next.draft_bytes("a.txt", b"newer").unwrap();
    next.commit().unwrap();
    assert_eq!(fs::read_to_string(folder.join("a.txt")).unwrap(), "newer");
}

#[test]
fn writers_that_share_a_folder_never_take_each_others_files_for_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                for round in 0..25 {
                    outputs(folder).check().unwrap();
                    drafted(folder, &((writer + round) % 3).to_string()).commit().unwrap();
                }
            });
        }
    });

    drafted(folder, "last").commit().unwrap();
    assert_eq!(receipts_of_a(folder).len(), 1);
}

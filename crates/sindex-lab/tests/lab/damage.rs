//! No change to a stored byte gets into the results.

use std::fs;
use std::path::{Path, PathBuf};

use sindex_lab::{AfterShard, Control, Results, Scale, Shard, Sweep};

const SMALL: &str = "d = 4\nsteps = 2\ntrials = 2\nrecord_every = 2";

fn execute(text: &str, folder: &Path) -> Results {
    let sweep = Sweep::parse(text, Scale::Standard).unwrap();
    sweep.execute(folder, Shard::WHOLE, &Control::new()).unwrap()
}

fn parts(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder.join("parts")).unwrap();
    listing.map(|entry| entry.unwrap().path()).collect()
}

/// `bytes` with each byte in turn changed, and with each left out.
fn slips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).flat_map(|at| {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        [[before, &[bytes[at] ^ 3], after].concat(), [before, after].concat()]
    })
}

#[test]
fn any_slip_in_a_record_is_told_and_loses_that_trial() {
    let folder = tempfile::tempdir().unwrap();
    let whole = execute(SMALL, folder.path());
    let sweep = Sweep::parse(SMALL, Scale::Standard).unwrap();
    let part = parts(folder.path()).remove(0);
    let text = fs::read_to_string(&part).unwrap();
    let (first, rest) = text.split_at(text.find('\n').unwrap());

    let without_checksum = format!("{}}}", first.rsplit_once(',').unwrap().0).into_bytes();
    for damaged in slips(first.as_bytes()).chain([without_checksum]) {
        fs::write(&part, [&damaged, rest.as_bytes()].concat()).unwrap();
        let results = Results::read(folder.path()).unwrap();
        assert_eq!(results.cells[0].trials, whole.cells[0].trials[1..]);
        assert!(results.notes()[0].starts_with("line 1 of"));
        assert_eq!(sweep.plan(Some(folder.path())).unwrap()[0].remaining, 1);
    }

    let mended = execute(SMALL, folder.path());
    assert_eq!(mended.cells, whole.cells);
    assert!(mended.notes()[0].contains("damaged"));
    assert_eq!(execute(SMALL, folder.path()), whole);
}

#[test]
fn any_slip_in_the_list_of_cells_is_refused_and_other_line_ends_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let whole = execute(SMALL, folder.path());
    let manifest = folder.path().join("sweep.json");
    let text = fs::read_to_string(&manifest).unwrap();

    for damaged in slips(text.trim_end().as_bytes()) {
        fs::write(&manifest, &damaged).unwrap();
        assert!(Results::read(folder.path()).is_err(), "{}", damaged.escape_ascii());
    }

    fs::remove_file(&manifest).unwrap();
    assert_eq!(execute(SMALL, folder.path()), whole);
    for file in [manifest, parts(folder.path()).remove(0)] {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
    }
    assert_eq!(Results::read(folder.path()).unwrap(), whole);
}

#[test]
fn a_shard_of_a_large_sweep_reads_only_its_own_part_and_the_last_one_merges() {
    // Paths make a few trials fill the megabytes of a large folder.
    let large = "d = 3\nsteps = 2000\nstop = 'never'\nrecord_every = 1\ntrials = 36\nblock = 3";
    let sweep = Sweep::parse(large, Scale::Standard).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let run = |shard: &str| {
        let after = sweep.execute_shard(folder.path(), shard.parse().unwrap(), &Control::new());
        match after.unwrap() {
            AfterShard::Merged(results) => (results.progress().0, results.notes().len(), "merged"),
            AfterShard::Unmerged { progress, damage } => (progress.done, damage.iter().len(), "unmerged"),
        }
    };

    assert_eq!(run("0/2"), (18, 0, "unmerged"));
    assert!(!folder.path().join("results.csv").exists());
    let part = parts(folder.path()).remove(0);
    let text = fs::read_to_string(&part).unwrap();
    fs::write(&part, text.replacen("\"steps\":2000", "\"steps\":2001", 1)).unwrap();

    // Shard 1 of 4 has nothing in that part, so the damage is seen only by those who do read it.
    assert_eq!(run("1/4"), (27, 0, "unmerged"));
    assert_eq!(sweep.unfinished_shards(folder.path(), 2).unwrap(), [0, 1]);
    assert_eq!(run("0/2"), (27, 1, "unmerged"));
    assert_eq!(run("3/4").0, 36);
    assert!(folder.path().join("results.csv").exists());
}

//! A folder goes on with the engines that began it, whatever `auto` chooses today.

use std::path::Path;

use serde_json::Value;
use sindex_lab::{Control, Engine, LabError, Results, Scale, Shard, Sweep};

const GRID: &str = "link = 'quadratic'\nloss = 'correlation'\nd = 12\nsteps = 20\n";

fn sweep(more: &str) -> Sweep {
    Sweep::parse(&format!("{GRID}{more}"), Scale::Standard).unwrap()
}

fn execute(more: &str, folder: &Path) -> Result<Results, LabError> {
    sweep(more).execute(folder, Shard::WHOLE, &Control::new())
}

/// Makes `folder` look as if `auto` had chosen the engine and design that its sweep forced.
fn forget_what_was_forced(folder: &Path) {
    let path = folder.join("sweep.json");
    let mut manifest: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for cell in manifest["cells"].as_array_mut().unwrap() {
        cell["given"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "engine" && key != "design");
    }
    // Format 1 has no checksum to notice the edit.
    manifest["format"] = 1.into();
    manifest.as_object_mut().unwrap().remove("crc32");
    std::fs::write(path, manifest.to_string()).unwrap();
}

#[test]
fn more_trials_run_on_the_old_choice_and_new_cells_on_the_new() {
    for (old_choice, old_engine) in [
        ("engine = 'krylov'", Engine::Krylov),
        ("design = 'lazy'", Engine::Plain),
    ] {
        for tuning in ["", "eta = [0.05, 0.1]\nbest_of = 'eta'"] {
            let [folder, forced] = [(); 2].map(|()| tempfile::tempdir().unwrap());
            execute(&format!("{old_choice}\n{tuning}\ndelta = 4\ntrials = 2"), folder.path()).unwrap();
            forget_what_was_forced(folder.path());

            let today = sweep(&format!("{tuning}\ndelta = 4\ntrials = 2"));
            assert_eq!(today.cells()[0].run.settings().engine, Engine::Batched);
            assert!(today.began(folder.path()) && !sweep("delta = 5").began(folder.path()));
            assert_eq!(today.remaining_seconds(folder.path()).unwrap(), 0.0);
            assert!(today.unfinished_shards(folder.path(), 3).unwrap().is_empty());

            let resumed = execute(&format!("{tuning}\ndelta = [4, 5]\ntrials = 5"), folder.path()).unwrap();
            let engines: Vec<Engine> = resumed.cells.iter().map(|cell| cell.settings.engine).collect();
            assert_eq!(engines, [old_engine, Engine::Batched]);

            let uninterrupted = execute(&format!("{old_choice}\n{tuning}\ndelta = 4\ntrials = 5"), forced.path());
            assert_eq!(resumed.cells[0].trials, uninterrupted.unwrap().cells[0].trials);
        }
    }
}

#[test]
fn an_engine_that_the_user_changed_is_another_cell() {
    let folder = tempfile::tempdir().unwrap();
    execute("engine = 'krylov'", folder.path()).unwrap();
    assert!(
        execute("", folder.path())
            .unwrap_err()
            .to_string()
            .contains("engine = \"krylov\"")
    );

    forget_what_was_forced(folder.path());
    assert!(execute("engine = 'plain'", folder.path()).is_err());
}

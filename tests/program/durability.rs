use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::Sandbox;

const SLOW: &str =
    "loss = 'correlation'\ndesign = 'stored'\nsteps = 1500\nd = [48, 64]\ndelta = [2, 3]\ntrials = 120\nblock = 4\n";

impl Sandbox {
    fn logged_trials(&self, folder: &str) -> usize {
        let parts = std::fs::read_dir(self.path(folder).join("parts")).into_iter().flatten();
        let is_whole = |line: &&str| serde_json::from_str::<serde_json::Value>(line).is_ok();
        let count_whole = |text: String| text.lines().filter(is_whole).count();
        parts
            .map(|part| count_whole(std::fs::read_to_string(part.unwrap().path()).unwrap()))
            .sum()
    }

    fn assert_equals_an_unbroken_run(&self, folder: &str) {
        self.ok("sweep grid.toml --out unbroken");
        for file in ["results.csv", "summary.csv", "sweep.json"] {
            assert_eq!(
                self.read(&format!("{folder}/{file}")),
                self.read(&format!("unbroken/{file}"))
            );
        }
    }
}

#[test]
#[cfg(unix)]
fn interrupts_kills_and_a_full_disk_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", SLOW);
    // A limit on file size makes a write fail half way through a line, as a full disk does.
    let limited = format!(
        "trap '' XFSZ; ulimit -f 16; exec '{}' sweep grid.toml --out out",
        env!("CARGO_BIN_EXE_sindex")
    );
    let full = Command::new("sh")
        .args(["-c", &limited])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(full.status.code() == Some(1) && String::from_utf8_lossy(&full.stderr).contains("finished work is kept"));
    for signal in ["-INT", "-KILL"] {
        let before = sandbox.logged_trials("out");
        let mut child = sandbox
            .command("sweep grid.toml --out out --threads 1")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while sandbox.logged_trials("out") == before {
            std::thread::sleep(Duration::from_millis(2));
        }
        Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        // A shell that started the tests in the background has told them to ignore SIGINT.
        std::thread::sleep(Duration::from_millis(20));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
    }
    let status = sandbox.json("sweep grid.toml --out out --status");
    assert!(status["done"].as_u64().unwrap() > 0 && status["complete"] == false);
    sandbox.ok("sweep grid.toml --out out");
    assert_eq!(sandbox.logged_trials("out"), 480);
    sandbox.assert_equals_an_unbroken_run("out");
}

#[test]
fn two_processes_share_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", &SLOW.replace("120", "24"));
    let children = [(); 2].map(|()| {
        sandbox
            .command("sweep grid.toml --out out")
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    sandbox.assert_equals_an_unbroken_run("out");
}

#[test]
fn a_larger_grid_computes_only_what_is_new_and_other_settings_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", "steps = 50\nd = 20\ntrials = 3");
    sandbox.ok("sweep grid.toml --out out");
    sandbox.write("grid.toml", "steps = 50\nd = [10, 20]\ntrials = 5");
    assert_eq!(sandbox.json("sweep grid.toml --out out --dry-run")["remaining"], 7);
    sandbox.ok("sweep grid.toml --out out");
    assert_eq!(sandbox.logged_trials("out"), 10);
    sandbox.write("other.toml", "steps = 51\nd = [10, 20]\ntrials = 5");
    sandbox.refuses("sweep other.toml --out out", "steps = 50");
    sandbox.assert_equals_an_unbroken_run("out");
}

#[test]
fn best_of_chooses_on_other_seeds_and_shards_alike() {
    let sandbox = Sandbox::new();
    let common = "loss = 'correlation'\nmethod = 'sgd'\nd = [50, 100]\ndelta = 30\nstop_overlap = 0.25\ntrials = 32\n";
    sandbox.write(
        "grid.toml",
        &format!("eta = ['0.01/d', '0.2/d', '3/d']\nbest_of = 'eta'\n{common}"),
    );
    sandbox.write("best.toml", &format!("eta = '0.2/d'\n{common}"));
    sandbox.ok("sweep grid.toml --out out --shard 1/2");
    sandbox.ok("sweep grid.toml --out out --shard 0/2");
    sandbox.ok("sweep best.toml --out best");
    assert_eq!(sandbox.read("out/results.csv"), sandbox.read("best/results.csv"));
    assert_eq!(sandbox.logged_trials("out"), 2 * 4 * 32);
    sandbox.assert_equals_an_unbroken_run("out");
    let cells = sandbox.json("sweep grid.toml --dry-run")["cells"].clone();
    assert!(
        cells
            .as_array()
            .unwrap()
            .iter()
            .all(|cell| (cell["settings"]["seed"] != 0) == (cell["pilot"] == true))
    );
}

#[test]
fn reproduce_plans_and_shards_as_a_sweep_does() {
    let sandbox = Sandbox::new();
    let status = |more: &str| sandbox.json(&format!("reproduce fig2c-wide --quick {more}"));
    assert_eq!(status("--dry-run")["remaining"], 48);
    assert!(!sandbox.path("results").exists());
    assert_eq!(status("--shard 0/2")["complete"], false);
    assert_eq!(status("--shard 1/2")["complete"], true);
    assert_eq!(status("--slurm 2 --dry-run")["shards"], serde_json::json!([]));
}

#[test]
fn spectra_and_fits_are_kept_and_sharded_too() {
    let sandbox = Sandbox::new();
    let status = |more: &str| {
        sandbox.json(&format!(
            "reproduce spectrum-overlap spectrum-eigenvalues --quick {more}"
        ))
    };
    assert_eq!(status("--status")["remaining"], 10);
    assert_eq!(status("--shard 1/2")["remaining"], 5);
    assert_eq!(status("--slurm 2 --dry-run")["shards"], serde_json::json!([0]));
    assert_eq!(status("--shard 0/2")["complete"], true);
}

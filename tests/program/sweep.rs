use crate::common::Sandbox;

const GRID: &str = "loss = 'correlation'\nsteps = 30\nd = [8, 16]\ndelta = [2, 4]\ntrials = 10\nblock = 4\n";

#[test]
fn a_cell_is_the_run_of_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", GRID);
    sandbox.ok("sweep grid.toml --out out");
    let swept: Vec<f64> = sandbox
        .column("out/results.csv", "overlap_sq")
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect();
    assert_eq!(
        swept[20..30],
        sandbox.field(
            "run --loss correlation --steps 30 --d 16 --delta 2 --trials 10 --block 4",
            "overlap_sq"
        )
    );
}

#[test]
fn shards_and_threads_give_the_same_table() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", GRID);
    sandbox.ok("sweep grid.toml --out whole --threads 1");
    let first_shard = sandbox.json("sweep grid.toml --out parts --shard 2/3");
    assert!((1..20).contains(&first_shard["done"].as_u64().unwrap()));
    sandbox.ok("sweep grid.toml --out parts --shard 0/3");
    sandbox.ok("sweep grid.toml --out parts --shard 1/3");
    assert_eq!(sandbox.read("whole/results.csv"), sandbox.read("parts/results.csv"));
    sandbox.refuses("sweep grid.toml --out parts --shard 3/3", "from 0");
}

#[test]
fn series_share_a_file_and_their_labels_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "two.toml",
        "d = 8\nsteps = 5\n[[series]]\nlabel = '=gd, \"a\"'\n[[series]]\nlabel = 'sgd'\nmethod = 'sgd'\nn = 9\n",
    );
    sandbox.ok("sweep two.toml --out out");
    assert_eq!(sandbox.column("out/results.csv", "label"), ["'=gd, \"a\"", "sgd"]);
    assert_eq!(sandbox.column("out/results.csv", "steps"), ["5", "9"]);
}

#[test]
fn slips_are_reported_with_their_line() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        (
            "d = 8\ntrails = 2",
            "line 2: unknown key `trails`; did you mean `trials`?",
        ),
        (
            "d = 8\n[full]\ndetla = 2",
            "line 3: unknown key `detla`; did you mean `delta`?",
        ),
        ("\nd = [8, 0]", "line 2: `d`"),
        ("d = []", "empty"),
        ("# nothing", "no key"),
        ("d = 8\nD = 9", "twice"),
        ("batch = 2", "line 1: `batch`"),
        ("link = hard:8", "line 1"),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.refuses("sweep bad.toml --out out", cause);
        assert!(!sandbox.path("out").exists());
    }
}

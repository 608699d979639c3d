//! What each engine and design computes, at this revision.

use sindex_lab::REVISION;

use crate::own::trials;

/// Short and smooth runs, on which processors agree, with the overlap² that each ends at.
const PINNED: (u32, [(&str, f64); 9]) = (
    3,
    [
        ("engine=plain design=stored", 0.0173168),
        ("engine=subspace design=lazy", 0.1135498),
        ("engine=plain design=fast", 0.0523643),
        ("engine=plain design=fast delta=30", 0.0123426),
        ("engine=krylov design=fast link=quadratic loss=correlation", 0.0363645),
        ("engine=batched design=stored width=3", 0.1490698),
        ("engine=chain method=sgd", 0.0271720),
        ("design=stored method=sgd passes=2", 0.4393532),
        ("design=fast method=sgd passes=2 batch=24", 0.0459121),
    ],
);

#[test]
fn a_change_of_any_result_raises_the_revision() {
    let (revision, pinned) = PINNED;
    let computed = pinned.map(|(words, _)| {
        let length = if words.contains("sgd") { "" } else { "steps=30" };
        let words = format!("d=24 delta=6 link=smooth:8 eta=0.004 init_radius=1 {length} {words}");
        trials(&words)[0].overlap_sq.unwrap()
    });

    let is_same = pinned
        .iter()
        .zip(computed)
        .all(|((_, old), new)| (new / old - 1.0).abs() < 1e-4);
    assert!(
        is_same && revision == REVISION,
        "if an engine was meant to change, raise REVISION, say so in the changelog, and pin {computed:.7?}"
    );
}

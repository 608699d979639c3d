//! A held-out row is really unseen, and its prediction is the masks' doing.

use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Family, Retrieval, Rows, Sensing, Verdict};

use crate::cases::{Hidden, error, intensities, normal, normals, phases, poisson};

fn fit(x: &Sensing, labels: &[f64], rows: Rows) -> ComplexFit {
    Retrieval::new().fit_rows(x, &[labels], rows).unwrap().remove(0)
}

/// Each block of `length` entries, so many times in a row.
fn repeated<T: Copy>(values: &[T], length: usize, times: usize) -> Vec<T> {
    values.chunks(length).flat_map(|block| block.repeat(times)).collect()
}

#[test]
fn labels_that_only_repeat_with_their_x_fail() {
    let (d, points, random) = (12, 48, &mut Stream::new("repeats", &[]));
    // No label shows the phase of a row.
    let turns = repeated(&phases(4 * points, random), 1, d);
    let rows = repeated(&normals(points * d, random), d, 4).into_iter().zip(turns);
    let rows: Vec<Complex> = rows.map(|(entry, turn)| entry * turn).collect();
    let masks = repeated(&phases(points, random), d, 4);

    for (x, block) in [
        (Sensing::complex(4 * points, d, rows.clone()).unwrap(), 1),
        (Hidden::sensing(d, rows), 1),
        (Sensing::masks(masks.len() / d, 3, 4, masks).unwrap(), d),
    ] {
        let unrelated: Vec<f64> = (0..points).map(|_| normal(random).norm_sqr()).collect();
        let labels = repeated(&unrelated, block, 4);
        let labels: Vec<f64> = labels.iter().map(|label| label + 0.01 * random.normal()).collect();

        let fit = fit(&x, &labels, Rows::new());
        assert!(
            fit.r_squared > Some(0.4) && fit.held_out_r_squared < Some(0.0),
            "{fit:?}"
        );
        assert_eq!(fit.verdict, Verdict::Failed);
    }
}

/// Five rows close to each of `subjects` points, and the subject of each.
fn clustered(subjects: usize, d: usize, random: &mut Stream) -> (Sensing, Vec<usize>) {
    let centres = repeated(&normals(subjects * d, random), d, 5);
    let rows = centres.iter().map(|entry| entry + 0.02 * normal(random)).collect();
    let x = Sensing::complex(5 * subjects, d, rows).unwrap();
    (x, (0..5 * subjects).map(|row| 1000 + row / 5).collect())
}

#[test]
fn labels_that_follow_only_their_group_fail() {
    let random = &mut Stream::new("groups", &[]);
    let (x, groups) = clustered(40, 10, random);
    let of_subjects: Vec<f64> = (0..40).map(|_| normal(random).norm_sqr()).collect();
    let labels = repeated(&of_subjects, 1, 5);

    assert_eq!(fit(&x, &labels, Rows::new()).verdict, Verdict::Approximate);
    assert_eq!(
        fit(&x, &labels, Rows::new().with_groups(&groups)).verdict,
        Verdict::Failed
    );
}

#[test]
fn the_error_allows_for_noise_that_a_group_shares() {
    let random = &mut Stream::new("shared noise", &[]);
    let ((x, groups), theta) = (clustered(240, 30, random), normals(30, random));
    let shared = repeated(&(0..240).map(|_| random.normal()).collect::<Vec<_>>(), 1, 5);
    let labels: Vec<f64> = intensities(&x, &theta)
        .iter()
        .zip(shared)
        .map(|(y, noise)| y + noise)
        .collect();

    let ratio = |fit: ComplexFit| fit.relative_standard_error.unwrap() / error(&fit, &theta);
    assert!(ratio(fit(&x, &labels, Rows::new())) < 0.6);
    assert!((0.7..1.4).contains(&ratio(fit(&x, &labels, Rows::new().with_groups(&groups)))));
}

#[test]
fn replicates_pass_and_lower_the_error() {
    let random = &mut Stream::new("replicates", &[]);
    let few_rows = Sensing::complex(160, 2, repeated(&normals(8 * 2, random), 2, 20)).unwrap();
    let every_day = Sensing::masks(16, 8, 8, phases(4 * 64, random).repeat(4)).unwrap();
    let days: Vec<usize> = (0..every_day.n()).map(|row| row / (4 * 64)).collect();

    for (x, rows, spread) in [
        (few_rows, Rows::new(), 3.0),
        (every_day, Rows::new().with_groups(&days), 1.4),
    ] {
        let theta = normals(x.d(), random);
        let labels: Vec<f64> = intensities(&x, &theta)
            .iter()
            .map(|y| y + 0.05 * random.normal())
            .collect();
        let fit = fit(&x, &labels, rows);

        assert_eq!(fit.verdict, Verdict::Approximate, "{fit:?}");
        let ratio = fit.relative_standard_error.unwrap() / error(&fit, &theta);
        assert!((1.0 / spread..spread).contains(&ratio), "{ratio}");
    }
}

/// Masks of 0 and 1, of which the first may be all open.
fn stencils(count: usize, side: usize, starts_open: bool, random: &mut Stream) -> Sensing {
    let entry = |index: usize| Complex::from(f64::from((starts_open && index < side * side) || random.index(2) == 0));
    Sensing::masks(count, side, side, (0..count * side * side).map(entry).collect()).unwrap()
}

/// The fits of a smooth picture's counts under the masks that made them, and under others.
fn right_and_wrong(count: usize, side: usize, starts_open: bool, seed: u64) -> [ComplexFit; 2] {
    let random = &mut Stream::new("stencils", &[seed]);
    let [used, other] = [(); 2].map(|()| stencils(count, side, starts_open, random));
    let pixel = |index: usize| {
        let [down, across] = [index / side, index % side].map(|place| place as f64 / side as f64);
        Complex::from_polar(
            0.6 + 0.5 * (5.0 * down).sin() * (4.0 * across).cos(),
            (3.0 * across + 4.0 * down).sin(),
        )
    };
    let smooth: Vec<Complex> = (0..side * side).map(pixel).collect();
    let counts: Vec<f64> = intensities(&used, &smooth)
        .iter()
        .map(|y| poisson(500.0 * y, random))
        .collect();
    [used, other].map(|masks| {
        Retrieval::new()
            .with_family(Family::Poisson)
            .fit(&masks, &counts)
            .unwrap()
    })
}

#[test]
fn masks_that_have_nothing_to_do_with_the_frames_fail() {
    let (right, wrong): (Vec<_>, Vec<_>) = (0..3).map(|seed| right_and_wrong(8, 24, true, seed).into()).unzip();
    assert!(right.iter().all(|fit| fit.verdict == Verdict::Approximate), "{right:?}");
    assert!(wrong.iter().all(|fit| fit.verdict == Verdict::Failed), "{wrong:?}");

    // Some predict held-out rows well, which only the comparison with the other frames sees through.
    let is_seen_through =
        |fit: &ComplexFit| fit.held_out_r_squared > Some(0.5) && fit.reason.contains("the masks that were used");
    assert!(wrong.iter().any(is_seen_through), "{wrong:?}");
}

#[test]
#[ignore = "long"]
fn they_fail_at_any_size() {
    for (count, side, starts_open) in [
        (4, 8, true),
        (4, 24, true),
        (6, 16, true),
        (16, 8, false),
        (16, 16, false),
        (40, 4, false),
    ] {
        let fits: Vec<_> = (0..10)
            .map(|seed| right_and_wrong(count, side, starts_open, seed))
            .collect();
        let passing = |which: usize| {
            fits.iter()
                .filter(|fits| fits[which].verdict != Verdict::Failed)
                .count()
        };
        println!(
            "{count} masks of {side}²: {} of 10 right ones pass, and {} wrong",
            passing(0),
            passing(1)
        );
        assert!(passing(0) >= 8 && passing(1) == 0);
    }
}

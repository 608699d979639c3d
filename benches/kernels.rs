//! The kernels under criterion, and each as a share of this machine's measured limit.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use pulp::{Simd, WithSimd};
use sindex::links::{Hard, Link, Smooth};
use sindex::losses::{Correlation, Objective};
use sindex::model::{Basis, Design, FastGaussian, GaussianModel, Precision, Stream, instructions, vector};

/// Runs `work` under criterion, and returns its median rate in `amount` per second.
fn rate(criterion: &mut Criterion, name: &str, amount: u64, mut work: impl FnMut()) -> f64 {
    let mut rates = Vec::new();
    criterion
        .benchmark_group("kernels")
        .throughput(Throughput::Elements(amount))
        .bench_function(name, |bencher| {
            bencher.iter_custom(|repeats| {
                let start = Instant::now();
                (0..repeats).for_each(|_| work());
                rates.push((amount * repeats) as f64 / start.elapsed().as_secs_f64());
                start.elapsed()
            });
        });
    sindex::lab::stats::median(&rates).map_or(f64::NAN, |median| median.value)
}

/// Twelve independent chains of fused multiply-adds in registers. Returns the operations done.
struct Arithmetic;

impl WithSimd for Arithmetic {
    type Output = u64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> u64 {
        let (a, b, mut sums) = black_box((simd.splat_f32s(0.5), simd.splat_f32s(1e-3), [simd.splat_f32s(1.0); 12]));
        for _ in 0..100_000 {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(a, b, *sum);
            }
        }
        black_box(sums.iter().fold(a, |total, &sum| simd.add_f32s(total, sum)));
        100_000 * 12 * 2 * S::F32_LANES as u64
    }
}

/// X·v on the fast design at δ = 4, as shares of the limits in operations and in bytes per second.
fn fast_product(criterion: &mut Criterion, d: usize, arithmetic: f64, memory: f64) -> anyhow::Result<String> {
    let (name, n, stream) = (format!("fast product, d = {d}"), 4 * d, &mut Stream::new("bench", &[]));
    let mut x = FastGaussian::new(n, d, Precision::F32, stream)?;
    let (v, mut z) = (stream.direction(d), vec![0.0; n]);
    let products = rate(criterion, &name, 1, || x.mul(&v, &mut z).unwrap_or_default());

    // An addition takes the place of a multiply-add, which counts as two operations.
    let operations = 2 * FastGaussian::ROUNDS * (n * n.ilog2() as usize + d * d.ilog2() as usize);
    // At least, each round reads and writes its vector once, and v and z cross in double precision.
    let bytes = (2 * FastGaussian::ROUNDS * size_of::<f32>() + size_of::<f64>()) * (n + d);
    Ok(format!(
        "{name}: {:.0}% of the arithmetic limit, {:.0}% of the memory limit",
        100.0 * products * operations as f64 / arithmetic,
        100.0 * products * bytes as f64 / memory
    ))
}

fn measure() -> anyhow::Result<()> {
    let second = Duration::from_secs(1);
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(second / 2)
        .measurement_time(second)
        .configure_from_args();
    let large = vec![1.0; 1 << 26];
    let quarters: Vec<&[f64]> = large.chunks(1 << 24).collect();
    let memory = rate(criterion, "limit: bytes read", 8 << 26, || {
        _ = black_box(vector::dot(quarters[0], quarters[1]) + vector::dot(quarters[2], quarters[3]))
    });
    let arithmetic = rate(
        criterion,
        "limit: f32 operations",
        instructions().dispatch(Arithmetic),
        || _ = instructions().dispatch(Arithmetic),
    );
    let mut lines = vec![format!(
        "limits of one core: {:.1} GB/s, {:.0} Gflop/s",
        memory / 1e9,
        arithmetic / 1e9
    )];

    let link = Hard::new(8.0)?;
    let objective = Objective::new(&link, &Correlation);
    for (d, delta, trials) in [(4096, 8, 1), (1024, 6, 16), (512, 3, 16), (128, 4, 16)] {
        let (name, n) = (format!("gradient, d = {d}, {trials} at a time"), d * delta);
        let x = GaussianModel::new(n, d, 0)?.matrix(0, Precision::F32)?;
        let (mut design, labels, thetas) = (
            x.design(),
            vec![1.0; n],
            Stream::new("bench", &[]).direction(d * trials),
        );
        let (mut losses, mut gradients) = (vec![0.0; trials], thetas.clone());
        // An entry is 4 bytes, and 4 operations for each trial.
        let rate = rate(criterion, &name, (4 * n * d * trials) as u64, || {
            objective
                .gradients(
                    &mut *design,
                    &vec![&labels[..]; trials],
                    &thetas,
                    &mut losses,
                    &mut gradients,
                )
                .unwrap_or_default()
        });
        let (limit, kind) = if trials == 1 {
            (memory, "memory")
        } else {
            (arithmetic, "arithmetic")
        };
        lines.push(format!("{name}: {:.0}% of the {kind} limit", 100.0 * rate / limit));
    }

    for d in [1 << 10, 1 << 16, 1 << 23] {
        lines.push(fast_product(criterion, d, arithmetic, memory)?);
    }

    let (mut basis, ones, mut total) = (
        Basis::new(1 << 21, 64, Precision::F32)?,
        vec![1.0; 1 << 21],
        vec![0.0; 1 << 21],
    );
    (0..64).try_for_each(|_| basis.push(&ones))?;
    let weigh = |_: usize, first: usize, z: &mut [f64]| objective.weigh(z, &ones[first..]);
    let subspace = rate(criterion, "subspace step", (4 * 64 + 24) << 21, || {
        _ = black_box(basis.pass(&[0.01; 64], &weigh, &mut total))
    });
    lines.push(format!(
        "subspace step, 64 vectors: {:.0}% of the memory limit",
        100.0 * subspace / memory
    ));

    let (mut z, mut values, mut slopes) = ([0.0; 1024], [0.0; 1024], [0.0; 1024]);
    Stream::new("bench", &[]).fill_normal(&mut z);
    for link in [&link as &dyn Link, &Smooth::new(8.0)?] {
        let rows = rate(criterion, &link.name(), 1024, || {
            link.block(black_box(&z), &mut values, &mut slopes)
        });
        lines.push(format!("link {}: {:.2} ns a row", link.name(), 1e9 / rows));
    }
    println!("\n{}", lines.join("\n"));
    Ok(())
}

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(measure)
}

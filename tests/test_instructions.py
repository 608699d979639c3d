"""The AVX2 kernels keep their promises on a processor that would choose others."""

import pytest


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_batched_is_plain_under_avx2_and_near_the_best_instructions(sindex, monkeypatch, precision):
    def errors(engine):
        words = f"run --d 150 --trials 7 --steps 40 --eta 0.01 --init-radius 0.5 --precision {precision}"
        return [trial["error_sq"] for trial in sindex(f"{words} --engine {engine}")["trials"]]

    best = errors("batched")
    monkeypatch.setenv("SINDEX_SIMD", "avx2")
    assert errors("batched") == errors("plain") == pytest.approx(best, rel=1e-4)

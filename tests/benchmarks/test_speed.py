"""Speed, as ratios between two methods timed in one run. Use an otherwise idle machine."""

import subprocess
import sys
import time

import numpy as np
import pytest
from contextbook import operational, tables
from contextbook.runs import load_pairs, open_run
from contextbook.runs.store import writing
from oracles import explicit_features, noisy_cycle, textbook_fraction
from scipy.spatial import ConvexHull


def race(*contestants, rounds=3):
    """Each one's best time. They take turns, so that a busy spell hits them all."""
    times = []
    for contestant in contestants * rounds:
        start = time.perf_counter()
        contestant()
        times.append(time.perf_counter() - start)
    return np.reshape(times, (rounds, -1)).min(axis=0)


def measured(*arguments):
    """The seconds and peak gigabytes of one command, on Linux."""
    code = (
        "import sys, contextbook.cli as c; assert not c.main(sys.argv[1:]); "
        "print(open('/proc/self/status').read())"
    )
    start = time.perf_counter()
    out = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return time.perf_counter() - start, int(out.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def test_a_200_cycle_against_the_textbook_14_cycle():
    long, short = (noisy_cycle(n, np.random.default_rng(0), noise=0.002) for n in (200, 14))
    ours, textbook = race(lambda: tables.analyse(long), lambda: textbook_fraction(short))
    print(
        f"\n200-cycle {ours:.3f} s, textbook 14-cycle {textbook:.3f} s, ratio {textbook / ours:.1f}"
    )
    assert ours < textbook


def test_the_exact_test_against_a_convex_hull():
    rows = np.random.default_rng(0).dirichlet([0.5] * 6, 100_000) @ operational.VERTICES
    ours, hull = race(
        lambda: operational.exact_test(rows),
        lambda: ConvexHull(operational.to_plane(rows)),
        rounds=9,
    )
    print(f"\nexact test {1000 * ours:.0f} ms, hull {1000 * hull:.0f} ms, ratio {ours / hull:.1f}")
    assert ours < 3 * hull


@pytest.mark.filterwarnings("ignore:Explicitly requested dtype")
@pytest.mark.parametrize(("name", "target"), [("biased", 30), ("surrogate", 40)])
def test_a_training_step(name, target):
    import jax
    import jax.numpy as jnp
    import optax
    from contextbook.learning import draw_games, features
    from contextbook.learning.circuits import Circuit
    from contextbook.learning.models import circuit_model, surrogate_model
    from contextbook.learning.training import Model, train

    games = draw_games()
    z = features(games.strategies)
    if name == "biased":
        fast, circuit = circuit_model(Circuit()), jax.vmap(Circuit().qnode(), (None, 0))
        slow = Model(fast.init, lambda p, x: jnp.stack(circuit(p, x), axis=1))
    else:
        fast, phi = surrogate_model(z), jnp.asarray(explicit_features(z, 2))
        slow = Model(
            lambda _: np.zeros((31_250, 3)),
            lambda w, x: jnp.clip(x @ w, -1, 1),
            optax.sgd,
            1e-4,
            lambda *_: phi,
        )
    # The difference between a long run and a short one leaves out the set-up.
    plans = [(fast, 200), (fast, 4200), (slow, 10), (slow, 110)]
    times = race(
        *(lambda m=m, n=n: train(m, z, games.labels, steps=n, checkpoints=1) for m, n in plans)
    )
    ours, plain = (times[1] - times[0]) / 4000, (times[3] - times[2]) / 100
    print(f"\n{name}: {1000 * ours:.2f} ms against {1000 * plain:.1f} ms, ratio {plain / ours:.0f}")
    assert plain / ours >= target


def test_all_of_figure_8(tmp_path):
    seconds, gigabytes = measured("run", "rps", "--out", tmp_path)
    print(f"\nFigure 8: {seconds:.0f} s, {gigabytes:.2f} GB")
    assert seconds < 600 and gigabytes < 2


def test_scoring_against_the_pipeline_and_the_machine():
    import torch
    from contextbook.language.schema import BERT, pair_sentences
    from contextbook.language.scoring import load_scorer
    from contextbook.runs.anaphora import score_pairs
    from transformers import pipeline

    scorer, fill, scored = (
        load_scorer(device="cpu"),
        pipeline("fill-mask", BERT, device="cpu"),
        load_pairs("anaphora-uniform")[:20],
    )
    instances = [scored.instance(pair, 3 * pair) for pair in range(20)]
    sentences = [sentence for instance in instances for sentence in instance.sentences]
    x, w = torch.randn(2048, 768), torch.randn(768, 3072)
    ours, plain, *rest = race(
        lambda: score_pairs(scorer, scored.words),
        lambda: [fill(s, targets=list(i.nouns)) for i in instances for s in i.sentences],
        *(lambda size=size: fill(sentences * 3, batch_size=size) for size in (16, 32, 64)),
        lambda: [x @ w for _ in range(20)],
        lambda: [x.numpy() @ w.numpy() for _ in range(20)],
    )
    texts = [s for row in scored.words.tolist() for s in pair_sentences(row[:2], row[2:])]
    tokens = sum(map(len, scorer.tokenizer(texts)["input_ids"]))
    # Only the dense products that we compute: 12 matrices of 768² a layer, and 3 in the last.
    flops = 2 * 768**2 * (tokens * (11 * 12 + 3) + len(texts) * 10)
    rate, peak = 1200 / ours, 20 * 2 * 2048 * 768 * 3072 / min(rest[3:])
    ratios = rate / (20 / plain), rate / (60 / min(rest[:3])), flops / ours / peak
    print(
        f"\n{rate:.1f} instances/s, {flops / 1200e9:.2f} GFLOP each, peak {peak / 1e9:.0f} GFLOP/s"
    )
    print("{:.1f} × plain, {:.1f} × batched, {:.0%} of peak".format(*ratios))
    assert ratios[0] >= 15 and ratios[1] >= 6 and ratios[2] >= 0.8


def test_the_effect_of_lower_precision():
    from contextbook.language.schema import INSTANCES
    from contextbook.language.scoring import Scorer
    from contextbook.runs.anaphora import score_pairs

    scored = load_pairs("anaphora-uniform")[:20]
    gaps = score_pairs(Scorer(precision="bfloat16"), scored.words)
    rough, exact = tables.prism_measures(gaps[:, INSTANCES]), scored.measures()
    flips = [
        (getattr(rough, k) != getattr(exact, k)).sum()
        for k in ("cbd_contextual", "sheaf_contextual")
    ]
    error = np.abs(gaps - scored.gaps)
    print(f"\nbfloat16: gaps move {error.mean():.3f} on average, {error.max():.2f} at most;")
    print(f"of 1,200 verdicts, {flips[0]} CbD and {flips[1]} sheaf flip")
    assert 0 < error.mean() < 0.2


def test_a_report_of_the_papers_size(tmp_path):
    recorded, real, random = (
        open_run("anaphora-uniform"),
        load_pairs("anaphora-uniform"),
        np.random.default_rng(0),
    )
    with writing(tmp_path, "anaphora", recorded.settings, "synthetic", recorded.facts) as run:
        for start in range(0, 866_108, 50):
            arrays = vars(real[random.integers(0, len(real), min(50, 866_108 - start))])
            gaps = arrays["gaps"] + random.normal(0, 0.1, arrays["gaps"].shape).astype("f4")
            run.write(f"pairs-{start:09d}", arrays | {"gaps": gaps})
    seconds, gigabytes = measured("report", tmp_path)
    print(f"\nreport on 51,966,480 instances: {seconds:.0f} s, {gigabytes:.2f} GB")
    assert seconds < 180 and gigabytes < 4

"""The `contextbook` command: argument parsing and printing only."""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from contextbook import __version__
from contextbook.errors import EXTRAS, InputError, InputNotice, install_hint

Output = tuple[Any, str]  # for --json, and for people


def _nouns(words: list[str], file: str | None, model: str | None, template: str) -> Output:
    from contextbook.language import TEMPLATES
    from contextbook.language.schema import BERT, clean_words
    from contextbook.language.sets import read_sets

    if len(words) != (0 if file else 5):
        raise InputError("Give two nouns and three adjectives, or --file with a CSV of them.")
    rows = read_sets(file) if file else [(0, words)]

    def each(action: Callable[..., Any]) -> list[Any]:
        results = []
        for line, row in rows:
            try:
                results.append(action(row[:2], row[2:]))
            except InputError as error:
                raise InputError(f"Line {line}: {error}" if file else str(error)) from None
        return results

    each(clean_words)
    from contextbook.language.scoring import load_scorer

    model = model or BERT
    scorer = load_scorer(model)
    each(scorer.check)  # every row is checked before any is scored
    instances = each(lambda nouns, adjectives: scorer.score(nouns, adjectives, TEMPLATES[template]))
    source = {"model": model, "revision": scorer.revision}
    data = [instance.as_dict() | source for instance in instances]
    return data if file else data[0], "\n\n\n".join(map(str, instances))


def _table(file: str, resamples: int, seed: int) -> Output:
    from contextbook.tables import analyse, read_table

    table = read_table(file)
    result = analyse(table, resamples=resamples, seed=seed)
    small = sum(map(len, table.rows)) <= 200
    return result.as_dict(), f"{table}\n\n{result}" if small else str(result)


def _behaviours(file: str, zero_sum: bool, tolerance: float | None, certificate: bool) -> Output:
    from contextbook.operational import ConservationLaw, exact_test, read_behaviours

    found = read_behaviours(file)
    if zero_sum and max(found.labels) > 1:
        raise InputError("--zero-sum needs one column of P(+1) for each task.")
    bias = ConservationLaw.zero_sum(len(found.labels)) if zero_sum else None
    verdict = exact_test(
        found.table,
        labels=found.labels,
        equivalences=found.equivalences,
        bias=bias,
        tolerance=tolerance,
    )
    data = verdict.as_dict(certificate)
    return data, str(verdict) + (f"\n{json.dumps(data['certificate'])}" if certificate else "")


def _phrases(corpus: list[str], out: str, workers: int | None, credit: str | None) -> Output:
    from contextbook.language.counts import check_destination, write_counts
    from contextbook.language.phrases import count_phrases

    check_destination(Path(out))
    counts = count_phrases(corpus, workers=workers)
    counts.provenance.update({"credit": credit} if credit else {})
    write_counts(counts, out)
    data = {"phrases": len(counts.phrases), **counts.provenance}
    return data, f"Wrote {data['phrases']:,} phrases from {data['tokens']:,} tokens to {out}."


def _run(experiment: str, out: str, **options: Any) -> Output:
    module = import_module(f"contextbook.runs.{experiment}")
    getattr(module, f"run_{experiment}")(out, **{k: v for k, v in options.items() if v is not None})
    return _report(out)


def _report(run: str) -> Output:
    from contextbook.runs import report
    from contextbook.runs.printing import describe

    summary = report(run)
    return summary, describe(summary)


def _pack(run: str, out: str) -> Output:
    from contextbook.runs.store import pack

    pack(run, out)
    return {"out": out}, f"Wrote {out}."


def _workshop(folder: str, track: str, instructor: bool) -> Output:
    from contextbook.teaching.workshop import write_workshop

    written, kept = write_workshop(folder, track=track, instructor=instructor)
    lines = [f"Wrote {len(written)} files to {folder}. Start with 00-index.ipynb."]
    lines += [f"Kept your own {name}." for name in kept]
    return {"written": written, "kept": kept}, "\n".join(lines)


def _doctor(track: str) -> Output:
    from contextbook.teaching.doctor import examine

    findings = examine(track)
    data = {"ok": all(f.ok or f.optional for f in findings), "checks": [vars(f) for f in findings]}
    return data, "\n".join([*map(str, findings), "Ready." if data["ok"] else "Not ready yet."])


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="contextbook", description="Contextuality in Machine Learning"
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(group: Any, name: str, action: Callable[..., Output], about: str) -> Any:
        sub = group.add_parser(name, help=about, description=about)
        sub.set_defaults(action=action)
        sub.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        return sub.add_argument

    add = command(commands, "nouns", _nouns, "score two nouns and three adjectives")
    add("words", nargs="*", metavar="WORD", help="N1 N2 A1 A2 A3")
    add("--file", metavar="CSV", help="many sets, in five columns")
    add("--model", help="a masked language model's name or folder")
    add("--template", default="paper", choices=["paper", "natural", "verb", "preposition"])

    add = command(commands, "table", _table, "measure the contextuality of an empirical table")
    add("file", help="JSON or CSV")
    add("--resamples", type=int, default=1000, help="for intervals from counts; 0 for none")
    add("--seed", type=int, default=0)

    add = command(commands, "behaviours", _behaviours, "test a multi-task model's predictions")
    add("file", help="JSON or CSV")
    add("--zero-sum", action="store_true", help="declare that the mean labels sum to zero")
    add("--tolerance", type=float, help="the error of one entry (default: from the decimals)")
    add("--certificate", action="store_true", help="print the model or the inequality")

    add = command(commands, "phrases", _phrases, "count a corpus's adjective-noun phrases")
    add("corpus", nargs="+", help="files, folders, or simplewiki-20220301 to download it")
    add("--out", required=True, metavar="FILE", help="a CSV; add .gz or .xz to compress it")
    add("--workers", type=_positive, help="processes (default: all cores)")
    add("--credit", help="a line on the corpus's source and licence, kept in the file")

    run = commands.add_parser("run", help="run an experiment, or resume it")
    experiments = run.add_subparsers(required=True, dest="experiment")

    def experiment(name: str, about: str) -> Any:
        add = command(experiments, name, _run, about)
        add("--out", required=True, metavar="DIR", help="the run's folder")
        add("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
        return add

    add = experiment("anaphora", "score noun pairs, as Lo et al. did")
    add("--pairs", type=_positive, help="how many, from a seeded order (default: all)")
    add("--subset", choices=["uniform", "similar"], help="all pairs, or the most similar 1%%")
    add("--model", help="a masked language model's name or folder")
    add("--counts", metavar="FILE", help="your own counts (default: Simple English Wikipedia)")
    add("--device", help="cpu, cuda, cuda:1 or mps (default: a GPU if there is one)")
    add("--precision", choices=["float32", "bfloat16", "float16"])
    add("--seed", type=int, help="sets the order of the pairs, and of each pair's nouns")
    add("--swap", action="store_true", help="exchange each pair's nouns")
    add(
        "--sheaf-pairs-of", metavar="RUN", help="only pairs with a sheaf-contextual instance in RUN"
    )
    add("--shard-pairs", type=_positive, help="pairs in each shard (default: 50)")

    many = {"nargs": "+", "action": "extend"}
    add = experiment("rps", "train the models of Bowles et al.")
    add("--protocol", **many, choices=["paper", "released"], help="default: paper")
    add("--model", **many, help="biased, generic, surrogate-1, surrogate-2 (default: all)")
    add("--seeds", type=_positive, help="default: 20")
    add("--steps", type=_positive, help="default: 2000")
    add("--penalty", **many, type=float, help="strengths of the L2 penalty (default: 0)")

    add = experiment("rematch", "tune and compare nine models on equal terms")
    add("--model", **many, help="default: all")
    add("--size", **many, type=_positive, help="training games (default: 1500)")
    add("--sets", type=_positive, help="independent training sets (default: 10)")
    add("--steps", type=_positive, help="default: 1000")

    add = command(commands, "report", _report, "summarise a run")
    add("run", help="a folder, a packed run, or a recorded one: anaphora, rps, rematch")

    add = command(commands, "pack", _pack, "check a run and write it as one file")
    add("run", help="the run's folder")
    add("--out", required=True, metavar="ZIP")

    tracks = ["all", "short", "learning", "language"]
    add = command(commands, "workshop", _workshop, "write the notebooks for a class")
    add("folder", metavar="DIR")
    add("--track", default="all", choices=tracks)
    add("--instructor", action="store_true", help="keep the solutions")

    add = command(
        commands, "doctor", _doctor, "check this computer, and download what a class needs"
    )
    add("--track", default="all", choices=tracks)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(arguments))
    action, as_json = options.pop("action"), options.pop("json")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", InputNotice)
            warnings.showwarning = lambda message, *_, **__: print(
                f"Notice: {message}", file=sys.stderr
            )
            data, text = action(**options)
        print(json.dumps(data) if as_json else text, flush=True)
        return 1 if action is _doctor and not data["ok"] else 0
    except (InputError, ArithmeticError) as error:
        message = str(error)
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        if missing not in EXTRAS:
            raise
        message = f"This needs {missing}. {install_hint(EXTRAS[missing])}"
    except KeyboardInterrupt:
        resume = " Finished shards are kept: repeat the command to resume." * (action is _run)
        print(f"\nStopped.{resume}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # a pager was closed
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    print(f"contextbook: {message}", file=sys.stderr)
    return 1

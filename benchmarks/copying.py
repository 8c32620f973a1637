"""Hits and false alarms of `autograder similar`, on simulated classes with known copiers.

Run: python -m benchmarks.copying [--students 300] [--classes 10]

An honest student writes each task by independent choices among its usual forms, some far more
popular than others. So honest students often write the same short answer, and parts of long ones.
"""

import ast
import re
import time
from collections import Counter
from collections.abc import Callable
from random import Random

import click

from autograder.similarity.comparison import Document, SimilarityIndex

# <a|b|c> is a choice, in falling order of popularity. $name is a variable that the student names.
SHORT = [
    """def accuracy(y, guess):
    return <np.mean(y == guess)|(y == guess).mean()|np.sum(y == guess) / len(y)|\
sum(a == b for a, b in zip(y, guess)) / len(y)|1 - np.mean(y != guess)>""",
    """def sigmoid(z):
    return <1 / (1 + np.exp(-z))|1.0 / (1.0 + np.exp(-z))|np.exp(z) / (1 + np.exp(z))>""",
    """def f1(tp, fp, fn):
    $p = <tp / (tp + fp)|tp / (fp + tp)|tp / max(tp + fp, 1)>
    $r = <tp / (tp + fn)|tp / (fn + tp)|tp / max(tp + fn, 1)>
    return <2 * $p * $r / ($p + $r)|2 * ($p * $r) / ($p + $r)|2 / (1 / $p + 1 / $r)>""",
]
LONG = [
    """def fit(X, y, rate, steps):
    <$n, $d = X.shape|$n = len(y); $d = X.shape[1]|$n, $d = len(X), len(X[0])|$n, $d = np.shape(X)>
    $w = <np.zeros($d)|np.zeros(X.shape[1])|np.zeros(($d,))|np.full($d, 0.0)>
    $b = <0.0|0|np.float64(0)>
    $log = <[]|list()>
    for <_|$i> in <range(steps)|range(0, steps)|range(1, steps + 1)>:
        $z = <X @ $w + $b|X.dot($w) + $b|np.dot(X, $w) + $b|$b + X @ $w|np.matmul(X, $w) + $b>
        $p = <sigmoid($z)|1 / (1 + np.exp(-$z))|np.clip(sigmoid($z), 1e-9, 1 - 1e-9)>
        $e = <$p - y|-(y - $p)|np.subtract($p, y)>
        <$w -=|$w = $w -> <rate * X.T @ $e / $n|rate * (X.T @ $e) / $n|rate * X.T.dot($e) / $n|\
rate / $n * np.dot(X.T, $e)|rate * ($e[:, None] * X).mean(axis=0)>
        <$b -=|$b = $b -> <rate * $e.mean()|rate * np.mean($e)|rate * $e.sum() / $n|\
rate / $n * sum($e)>
        $log.append(<-np.mean(y * np.log($p) + (1 - y) * np.log(1 - $p))|\
-(y * np.log($p) + (1 - y) * np.log(1 - $p)).mean()|-np.log(np.where(y == 1, $p, 1 - $p)).mean()|\
np.mean(np.logaddexp(0, $z) - y * $z)>)
    return <$w, $b, $log|$w, $b, np.array($log)|($w, float($b), $log)>""",
    """def best_threshold(y, score, miss_cost):
    <$t, $c = None, np.inf|$t = None; $c = float("inf")|$c = np.inf; $t = 0.5|$t, $c = 0, 1e18>
    for $x in <np.unique(score)|sorted(set(score))|np.sort(score)|score|np.linspace(0, 1, 101)>:
        $a = <score >= $x|(score >= $x).astype(int)|np.where(score >= $x, 1, 0)|$x <= score>
        $m = <np.sum((y == 1) & ($a == 0))|((y == 1) & ($a == 0)).sum()|np.sum(y * (1 - $a))|\
np.count_nonzero(y[$a == 0])|sum(1 for u, v in zip(y, $a) if u and not v)>
        $f = <np.sum((y == 0) & ($a == 1))|((y == 0) & ($a == 1)).sum()|np.sum($a * (1 - y))|\
np.count_nonzero($a[y == 0])|$a.sum() - (y.sum() - $m)>
        $k = <miss_cost * $m + $f|$m * miss_cost + $f|$f + miss_cost * $m>
        if <$k < $c|$c > $k|$k <= $c>:
            <$t, $c = $x, $k|$c = $k; $t = $x|$t = $x; $c = $k>
    return <$t|float($t)>""",
    """def split_by_group(groups, share, rng):
    $g = <np.unique(groups)|np.array(sorted(set(groups)))|np.array(list(dict.fromkeys(groups)))>
    <rng.shuffle($g)|$g = rng.permutation($g)|$g = $g[rng.permutation(len($g))]|\
$g = rng.choice($g, len($g), replace=False)>
    $k = <int(share * len($g))|round(len($g) * share)|int(np.ceil(share * len($g)))|\
max(1, int(len($g) * share))>
    $h = <np.isin(groups, $g[:$k])|np.array([u in $g[:$k] for u in groups])|\
np.isin(groups, $g[-$k:])|(groups[:, None] == $g[:$k]).any(axis=1)>
    $d = <np.where($h)[0]|np.flatnonzero($h)|np.arange(len(groups))[$h]|np.nonzero($h)[0]>
    $t = <np.where(~$h)[0]|np.flatnonzero(~$h)|np.setdiff1d(np.arange(len(groups)), $d)|\
[u for u in range(len(groups)) if not $h[u]]>
    return <$t, $d|np.array($t), np.array($d)|list($t), list($d)>""",
]
# Checks and guards that some students add, or leave in.
ASIDES = [
    "<print|display>(<$v|$v.shape|len($v)|type($v)|'here', $v|np.round($v, 3)>)",
    "assert <$v is not None|np.all(np.isfinite($v))|np.size($v) != 0|not np.isnan($v).any()>",
    "$v = <np.asarray($v)|np.array($v)|np.copy($v)|np.asarray($v, dtype=float)>",
]
SENTENCES = [
    "<The|Our|My> <largest|biggest|main> <gap|problem|source of error> <was|is|turned out to be> "
    "<variance|avoidable bias|data mismatch>, at <about|roughly|nearly|just over> #%.",
    "<I|We> <recommend|suggest|would advise> <collecting|labelling|buying> <more|# more|new> "
    "<data|frames|examples> <before|instead of|rather than> <tuning|changing|enlarging> the model.",
    "<The|This> <dev set|estimate|test set> <has|rests on|holds> <only|just|about> # "
    "<birds|positives|cases>, so <the|our> <error|figure|cost> <is uncertain|may be off|is noisy>.",
    "<After|With|By> <adding|trying|using> <weight decay|dropout|shifts|early stopping> the "
    "<error|cost|loss> <fell|dropped|went down> from # to #, <over|across|on> # <seeds|runs>.",
    "<One|The main|A remaining> <risk|worry|danger> is that <new|unseen|other> "
    "<birds|cameras|seasons> <differ|look different|are harder>, <so|and> <watch|check|log> them.",
]
NAMES = [*"abckmnpqrst", "val", "out", "res", "tmp", "cur", "best", "total", "acc", "arr", "idx"]
COPIERS_IN_100 = 6

Work = list[Document]


def _choose(form: str, rng: Random) -> str:
    def one(choice: re.Match[str]) -> str:
        options = choice[1].split("|")
        return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]

    return re.sub(r"<(?![ =])(.*?)(?<! )>", one, form)


def _code(form: str, rng: Random) -> Document:
    lines = []
    for line in _choose(form, rng).split("\n"):
        lines.append(line)
        if (bound := re.match(r"( +)(\$\w+) =", line)) and rng.random() < 0.1:
            lines.append(bound[1] + _choose(rng.choice(ASIDES), rng).replace("$v", bound[2]))
    source = "\n".join(lines).replace("\n    ", '\n    """See the task above."""\n    ', 1)
    variables = sorted(set(re.findall(r"\$\w+", source)))
    names = dict(zip(variables, rng.sample(NAMES, len(variables)), strict=True))
    return Document(re.sub(r"\$\w+", lambda match: names[match[0]], source), True)


def honest(rng: Random, forms: list[str], memo: bool) -> Work:
    work = [_code(form, rng) for form in forms]
    if memo:
        sentences = " ".join(_choose(form, rng) for form in rng.sample(SENTENCES, len(SENTENCES)))
        work.append(Document(re.sub("#", lambda _: str(rng.randint(2, 90)), sentences), False))
    return work


def disguised(text: Document, rng: Random, padded: bool = False) -> Document:
    """Every variable renamed, the code laid out afresh, and comments put in."""
    if not text.is_code:
        return text
    tree = ast.parse(text.source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    bound = sorted({node.id for node in names if isinstance(node.ctx, ast.Store)})
    for node in names:
        node.id = f"my_{bound.index(node.id)}" if node.id in bound else node.id
    lines = []
    for line in ast.unparse(tree).replace("    ", "  ").split("\n"):
        lines.append(line + f"  # step {rng.randint(1, 99)}" * (rng.random() < 0.4))
        if padded and " = " in line and rng.random() < 0.25:
            lines.append(f"{line.removesuffix(line.lstrip())}unused = {rng.randint(1, 99)}")
    return Document("\n".join(lines), True)


def _one_task(source: Work, own: Work, rng: Random) -> Work:
    return [*own[: len(SHORT)], disguised(source[len(SHORT)], rng), *own[len(SHORT) + 1 :]]


COPIES: dict[str, Callable[[Work, Work, Random], Work]] = {
    "all, to the letter": lambda source, own, rng: source,
    "all the code, disguised": lambda source, own, rng: [
        *(disguised(text, rng) for text in source[:-1]),
        own[-1],
    ],
    "the same, with lines put in": lambda source, own, rng: [
        *(disguised(text, rng, padded=True) for text in source[:-1]),
        own[-1],
    ],
    "one task of 12 lines, disguised": _one_task,
    "the memo": lambda source, own, rng: [*own[:-1], source[-1]],
}


def stubs(forms: list[str]) -> Work:
    ending = '\n    """See the task above."""\n    raise NotImplementedError()'
    return [Document(form.partition("\n")[0] + ending, True) for form in forms]


def simulated_class(students: int, seed: int) -> tuple[dict[str, Work], dict[tuple[str, str], str]]:
    """Everybody's work, and how each copying pair copied."""
    rng = Random(seed)
    work = {f"sim{number:04}": honest(rng, SHORT + LONG, True) for number in range(students)}
    ids, copied = list(work), {}
    for number in range(max(1, students * COPIERS_IN_100 // 100)):
        source, copier = ids[2 * number : 2 * number + 2]
        kind = list(COPIES)[(number + seed) % len(COPIES)]
        work[copier] = COPIES[kind](work[source], work[copier], rng)
        copied[source, copier] = kind
    return work, copied


def listed(work: dict[str, Work], forms: list[str]) -> set[tuple[str, str]]:
    model = [_code(re.sub(r"<(?![ =])([^|\n]*).*?(?<! )>", r"\1", f), Random(0)) for f in forms]
    return {pair.student_ids for pair in SimilarityIndex(work, stubs(forms), model).find_pairs()}


@click.command()
@click.option("--students", default=300, show_default=True, type=click.IntRange(2))
@click.option("--classes", default=10, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1000, show_default=True)
def main(students: int, classes: int, seed: int) -> None:
    found: Counter[str] = Counter()
    made: Counter[str] = Counter()
    false = short = 0
    seconds = 0.0
    for number in range(seed, seed + classes):
        work, copied = simulated_class(students, number)
        started = time.process_time()
        pairs = listed(work, SHORT + LONG)
        seconds += time.process_time() - started
        made.update(copied.values())
        found.update(copied[pair] for pair in pairs & copied.keys())
        false += len(pairs - copied.keys())
        rng = Random(number)
        short += len(listed({student: honest(rng, SHORT, False) for student in work}, SHORT))
    for kind in COPIES:
        click.echo(f"Copied {kind:<34}{found[kind]:>5} of {made[kind]} found")
    click.echo(f"Honest pairs listed: {false} in {classes} classes of {students:,}")
    click.echo(f"With short answers alone, and no copier: {short}")
    click.echo(f"CPU for a class: {seconds / classes:.1f} s")


if __name__ == "__main__":
    main()

"""One self-contained HTML page of all that a case base remembers."""

import base64
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from html import escape
from pathlib import Path

import cv2

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents
from cbr_tracker_ros.core.features.view import View

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Case base</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
body { overflow-wrap: anywhere; }
p code { display: inline-block; }
section { border-top: 1px solid #8886; margin-top: 1rem; }
.person { display: flex; flex-wrap: wrap; gap: 0 2rem; content-visibility: auto; contain-intrinsic-size: auto 16rem; }
h2 { font-size: 1.2rem; margin: .8rem 0 0; width: 100%; }
h3 { font-size: 1rem; margin: .4rem 0; }
.row { display: flex; flex-wrap: wrap; gap: .5rem; }
figure { margin: 0; padding: .3rem; width: 7.2rem; border: 2px solid #8884; border-radius: 6px; font-size: .8rem; }
figure img { width: 100%; display: block; }
figure.key { border-color: #2a7de1; }
summary { cursor: pointer; margin: .4rem 0; }
td, th { padding: 0 2rem 0 0; text-align: right; }
</style>
<h1>Case base</h1>
"""


def write_page(path: Path, contents: Contents, source: Path) -> None:
    """Write the page so that only its owner can read it. `source` is the store that the page names."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the page's name must end in .html; got {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to write {path.name} in")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_text(page(contents, source), encoding="utf-8", errors="replace")
        draft.replace(path)


def page(contents: Contents, source: Path) -> str:
    people: dict[str, list[Cluster]] = defaultdict(list)
    for cluster in contents.learned:
        people[cluster.person].append(cluster)
    summary = (
        f"<p><code>{escape(str(source))}</code> holds {len(contents)} cases in {len(contents.clusters)} clusters. "
        f"People and objects learned: {len(people)}.</p>"
        "<p>A case's utility counts the frames in which it was the most similar one. To erase something, run "
        "<code>cbr-track casebase forget</code> with <code>--person KEY</code>, <code>--cluster ID</code> or "
        "<code>--case ID</code>, and delete this page, which keeps its own copy of the pictures.</p>"
    )
    sections = (_person(person, clusters, contents.utility) for person, clusters in people.items())
    return "\n".join([_HEAD, summary, *sections, _shipped(contents), "</html>\n"])


def _person(person: str, clusters: list[Cluster], utility: Mapping[int, int]) -> str:
    title = f"<h2>Person <code>{escape(person)}</code> ({clusters[0].kind})</h2>"
    return f'<section class="person">{title}{"".join(_cluster(cluster, utility) for cluster in clusters)}</section>'


def _cluster(cluster: Cluster, utility: Mapping[int, int]) -> str:
    figures = "".join(_case(case, view, case == cluster.key, utility[case]) for case, view in cluster.cases.items())
    pool = "".join(_image(view, "pool view") for view in cluster.pool)
    return (
        f'<div><h3>Cluster {cluster.id}</h3><div class="row">{figures}</div>'
        f'<details><summary>Testing pool: {len(cluster.pool)} views</summary><div class="row">{pool}</div></details>'
        "</div>"
    )


def _case(case: int, view: View, key: bool, utility: int) -> str:
    style, name = ("key", f"<b>key case {case}</b>") if key else ("case", f"case {case}")
    image = _image(view, f"case {case}")
    return f'<figure class="{style}">{image}<figcaption>{name}<br>utility {utility}</figcaption></figure>'


def _image(view: View, text: str) -> str:
    assert view.patch is not None, "only shipped cases have no picture"
    png = base64.b64encode(cv2.imencode(".png", view.patch)[1].tobytes()).decode()
    return f'<img alt="{text}" src="data:image/png;base64,{png}">'


def _shipped(contents: Contents) -> str:
    cases = sorted((case for case in contents.cases() if not case.person), key=lambda case: -case.utility)
    rows = "".join(f"<tr><td>{case.id}<td>{case.utility}" for case in cases)
    return (
        "<section><h2>Shipped cases</h2><p>Each is the key case of its own cluster. They are features, not pictures, "
        "of the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0).</p>"
        f"<details><summary>{len(cases)} cases, by utility</summary><table><tr><th>Case<th>Utility{rows}</table>"
        "</details></section>"
    )

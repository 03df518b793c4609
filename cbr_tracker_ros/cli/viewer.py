"""One self-contained HTML page of all that a case base remembers."""

import base64
import tempfile
import time
from collections.abc import Mapping
from html import escape
from pathlib import Path

import cv2

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents
from cbr_tracker_ros.core.casebase.report import Entry, entries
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
.person { border: 1px solid #8886; border-radius: 10px; margin-top: 1rem; padding: .8rem 1rem; }
.person { content-visibility: auto; contain-intrinsic-size: auto 16rem; }
h2 { font-size: 1.2rem; margin: 0; }
.person p { margin: 0 0 .6rem; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(7.5rem, 1fr)); gap: .5rem; }
figure { margin: 0; padding: .3rem; border: 2px solid #8884; border-radius: 6px; font-size: .8rem; }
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
    people = contents.by_person()
    summary = (
        f"<p><code>{escape(str(source))}</code> holds {len(contents)} cases in {len(contents.clusters)} clusters. "
        f"People and objects learned: {len(people)}.</p>"
        "<p>A case's utility counts the frames in which it was the most similar one. To erase something, run "
        "<code>cbr-track casebase forget</code> with <code>--person KEY|NAME</code>, <code>--cluster ID</code> or "
        "<code>--case ID</code>, and delete this page, which keeps its own copy of the pictures.</p>"
    )
    sections = (_card(entry, people[entry.person], contents.utility) for entry in entries(contents))
    return "\n".join([_HEAD, summary, *sections, _shipped(contents), "</html>\n"])


def _card(entry: Entry, clusters: list[Cluster], utility: Mapping[int, int]) -> str:
    title = escape(entry.name) or ("No name" if entry.kind == "face" else "Object")
    seen = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(entry.seen))
    unknown = entry.kind == "face" and not any(cluster.faces for cluster in clusters)
    figures = "".join(_case(cluster, case, utility[case]) for cluster in clusters for case in cluster.cases)
    pool = [_image(view, "pool view") for cluster in clusters for view in cluster.pool]
    return (
        f'<section class="person"><h2><bdi>{title}</bdi></h2>'
        f"<p>Key <code>{escape(entry.person)}</code>. Last seen <time>{seen}</time>."
        f'{" These cases identify nobody." * unknown}</p><div class="grid">{figures}</div>'
        + f"<details><summary>Testing pool: {len(pool)} views</summary>{' '.join(pool)}</details>" * bool(pool)
        + "</section>"
    )


def _case(cluster: Cluster, case: int, utility: int) -> str:
    style, name = ("key", f"<b>key case {case}</b>") if case == cluster.key else ("case", f"case {case}")
    caption = f"{name}<br>cluster {cluster.id}<br>utility {utility}"
    image = _image(cluster.cases[case], f"case {case}")
    return f'<figure class="{style}">{image}<figcaption>{caption}</figcaption></figure>'


def _image(view: View, text: str) -> str:
    assert view.patch is not None, "only shipped cases have no picture"
    kind, data = ("jpeg", view.jpeg) if view.jpeg else ("png", cv2.imencode(".png", view.patch)[1].tobytes())
    return f'<img alt="{text}" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'


def _shipped(contents: Contents) -> str:
    cases = sorted((case for case in contents.cases() if not case.person), key=lambda case: -case.utility)
    rows = "".join(f"<tr><td>{case.id}<td>{case.utility}" for case in cases)
    return (
        "<section><h3>Shipped cases</h3><p>Each is the key case of its own cluster. They are features, not pictures, "
        "of the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0).</p>"
        f"<details><summary>{len(cases)} cases, by utility</summary><table><tr><th>Case<th>Utility{rows}</table>"
        "</details></section>"
    )

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cbr_tracker_ros.evaluation.truth import parse_truth, read_truth

NAN = [np.nan] * 4
BOXES = [[10, 20.5, 30, 40], NAN, [-1, 2, 3.25, 4]]

SAVED = {
    "commas": "10,20.5,30,40\nNaN,NaN,NaN,NaN\n-1,2,3.25,4\n",
    "tabs": "10\t20.5\t30\t40\nnan\tnan\tnan\tnan\n-1\t2\t3.25\t4",
    "spaces": "  10   20.5 30 40\nNaN NaN NaN NaN \n-1 2 3.25 4\n",
    "typed by hand": "10, 20.5 ,30, 40\nNaN\n-1,2\t3.25 4,\n",
    "Windows": "\ufeff10,20.5,30,40\r\nNaN,NaN,NaN,NaN\r\n-1,2,3.25,4\r\n",
    "title and header": "Take 2,,,\n\nX,Y,Width,Height\n10,20.5,30,40\nNaN,NaN,NaN,NaN\n-1,2,3.25,4\n",
    "blank lines": "\n10,20.5,30,40\n\n,,,\nNaN,NaN,NaN,NaN\n-1,2,3.25,4\n\n\n",
    "comments": "# x y w h\n10 20.5 30 40\n# gone\n0 0 0 0\n-1 2 3.25 4\n",
    "decimal commas": "x;y;w;h\n10;20,5;30;40\n#N/A;#N/A;#N/A;#N/A\n-1;2;3,25;4\n",
    "quoted": '"10","20,5","30","40"\n"NaN","NaN","NaN","NaN"\n-1,2,"3,25",4\n',
    "named columns": "frame,top,left,h,w\n1,20.5,10,40,30\n2,,,,\n3,2,-1,4,3.25\n",
    "unnamed index": ",x,y,w,h\n0,10,20.5,30,40\n1,,,,\n2,-1,2,3.25,4\n",
    "empty first column": "\tx\ty\tw\th\n\t10\t20.5\t30\t40\n\tNaN\tNaN\tNaN\tNaN\n\t-1\t2\t3.25\t4\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_reads_the_same_however_it_was_saved(form, tmp_path):
    (tmp_path / "truth.txt").write_bytes(SAVED[form].encode())
    np.testing.assert_array_equal(read_truth(tmp_path / "truth.txt"), BOXES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2: expected four values"),
        ("1,2,3,4,5,6,7,8\n", "line 1: .* found 8"),
        ("1,2,3,4\n1,2,three,4\n", "line 2: 'three' is not a number"),
        ("l0,2,3,4\n1,2,3,4\n", "line 1: 'l0' is not a number"),
        ("1,2,-3,4\n", "is no box"),
        ("1,nan,3,4\n", "is no box"),
        ("1,2,inf,4\n", "is no box"),
        ("1,234;2;3;4\n", "decimals or thousands"),
        ("1.234;2;3;4\n1;2,5;3;4\n", "line 2: .*a point may mark thousands"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "column 'x2'"),
        ("1,2,3,4".encode("utf-16").decode(errors="replace"), "save it as UTF-8"),
    ],
)
def test_names_the_file_and_the_cause(text, cause, tmp_path):
    (tmp_path / "truth.txt").write_bytes(text.encode())
    with pytest.raises(ValueError, match=f"truth.txt: .*{cause}"):
        read_truth(tmp_path / "truth.txt")


positions, sizes = st.floats(-9000, 9000), st.floats(0.5, 9000)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.tuples(positions, positions, sizes, sizes) | st.just(NAN), max_size=6),
    st.sampled_from([",", ", ", " , ", ";", "; ", "\t", " ", "   ", ",\t"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["{}", '"{}"']),
    st.booleans(),
)
def test_boxes_survive_any_separator_and_line_end(boxes, separator, line_end, cell, header):
    rows = ["xywh"] * header + boxes
    text = line_end.join(separator.join(map(cell.format, row)) for row in rows)
    np.testing.assert_array_equal(parse_truth(text), np.reshape(boxes, (-1, 4)))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text('0123456789,;.-e \t\n"#naxywh', max_size=40))
def test_any_text_gives_boxes_or_an_error_with_its_line(text):
    try:
        boxes = parse_truth(text)
    except ValueError as error:
        assert str(error).startswith("line ")
    else:
        assert all(np.isnan(box).all() or (np.isfinite(box).all() and min(box[2:]) >= 0) for box in boxes)

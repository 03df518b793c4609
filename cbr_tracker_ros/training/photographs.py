"""Fit the two weights that turn the similarity of two photographs into a log-likelihood ratio."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from cbr_tracker_ros.core.casebase.photographs import faces_in
from cbr_tracker_ros.core.video.pictures import read_picture


def fit_photographs(folder: Path) -> list[float]:
    """From PERSON/frontal*.jpg of the first half of the people. `reproduce recognition` enrols the other half."""
    people = sorted(path for path in folder.iterdir() if path.is_dir())
    found = [
        (number, faces[0].face.embedding)
        for number, person in enumerate(people[: len(people) // 2])
        for photo in sorted(person.glob("frontal*"))
        if len(faces := faces_in(read_picture(photo))) == 1
    ]
    if not 1 < len({owner for owner, _ in found}) < len(found):
        raise ValueError(f"{folder} needs a folder for each of several people, with several photographs named frontal*")
    owners, embeddings = map(np.array, zip(*found, strict=True))
    pairs = np.triu_indices(len(found), 1)
    similarities, same = (embeddings @ embeddings.T)[pairs].astype(float), np.equal.outer(owners, owners)[pairs]
    prior, signs = np.log(same.sum() / (~same).sum()), np.where(same, -1, 1)
    fit = minimize(lambda w: np.logaddexp(0, signs * (w[0] * similarities + w[1] + prior)).sum(), [30.0, -10.0])
    return [round(float(weight), 1) for weight in fit.x]

"""Bringing together cases from two places: another writer's changes, or an import."""

from dataclasses import replace
from itertools import count

from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, face_of, picture
from cbr_tracker_ros.core.casebase.photographs import are_two_people


def rebased(ours: Contents, base: Contents, theirs: Contents) -> Contents:
    """Carry what `ours` has learned since `base` over to `theirs`. What they added stays; what they erased is gone."""
    ours = _shifted(ours, base.next_id, max(theirs.next_id - base.next_id, 0))
    gone = base.people.keys() - theirs.people.keys()

    def untouched(number: int) -> bool:
        before, after = base.clusters[number], theirs.clusters[number]
        return _same(before, after) and base.name(before) == theirs.name(after)

    clusters = dict(theirs.clusters)
    for number in (base.clusters.keys() & theirs.clusters.keys()) - ours.clusters.keys():
        if untouched(number):
            del clusters[number]
    for number, cluster in ours.clusters.items():
        if cluster.person in gone:
            continue
        if number not in base.clusters:
            clusters[number] = cluster
        elif number in clusters and cluster is not base.clusters[number]:
            clusters[number] = (
                cluster if untouched(number) else _joint(cluster, base.clusters[number], clusters[number])
            )
    utility = {**ours.utility, **theirs.utility}
    for case in base.utility.keys() & ours.utility.keys() & theirs.utility.keys():
        utility[case] += ours.utility[case] - base.utility[case]
    people = {**ours.people, **theirs.people}
    for key in ours.people.keys() & theirs.people.keys():
        people[key] = people[key].absorbing(ours.people[key])
    return Contents.of(clusters.values(), utility, max(ours.next_id, theirs.next_id), people)


def with_people(saved: Contents, current: Contents, keys: set[str]) -> Contents:
    """`saved`, with these people as they are in `current`."""
    people = {key: current.people[key] for key in keys & current.people.keys()}
    replaced = keys.union(*(person.aliases for person in people.values()))
    clusters = [cluster for cluster in saved.clusters.values() if cluster.person not in replaced]
    clusters += [cluster for cluster in current.learned if cluster.person in keys]
    return Contents.of(clusters, {**saved.utility, **current.utility}, current.next_id, {**saved.people, **people})


def without_unsaved_strangers(current: Contents, saved: Contents) -> Contents:
    """`current`, less the pictures of people without a name that are not in `saved`."""
    strangers = {picture(view) for cluster in filter(current.is_stranger, current.learned) for view in cluster.views}
    unsaved = strangers.difference(*map(_pictures, filter(saved.is_stranger, saved.learned)))
    return current.holding(cluster.without(unsaved) for cluster in current.clusters.values())


def erased_people(base: Contents, theirs: Contents) -> set[str]:
    """The keys that another writer has erased, and not merged into others."""
    return base.people.keys() - theirs.people.keys() - {key for each in theirs.people.values() for key in each.aliases}


def renumbered(imported: Contents, into: Contents) -> Contents:
    """The learned clusters of `imported` under new ids and the keys of `into`, less the cases that it has already."""
    present = {picture(view) for cluster in into.learned for view in cluster.cases.values()}
    fresh, keys = count(into.next_id), _local_keys(imported, into)
    clusters, utility = [], {}
    for cluster in imported.learned:
        ids = {case: next(fresh) for case, view in cluster.cases.items() if picture(view) not in present}
        utility.update({new: imported.utility[old] for old, new in ids.items()})
        if ids:
            cases = {new: cluster.cases[old] for old, new in ids.items()}
            clusters.append(replace(cluster, id=next(iter(cases)), person=keys[cluster.person], cases=cases))
    return Contents.of(clusters, utility, next(fresh), {keys[key]: each for key, each in imported.people.items()})


def joined(first: Contents, second: Contents) -> Contents:
    """Both, where they share no id. Somebody who has a name in each keeps the first."""
    clusters = [*first.clusters.values(), *second.clusters.values()]
    people = {**second.people, **first.people}
    for key in first.people.keys() & second.people.keys():
        people[key] = (
            people[key].absorbing(second.people[key])._replace(name=people[key].name or second.people[key].name)
        )
    return Contents.of(clusters, {**first.utility, **second.utility}, max(first.next_id, second.next_id), people)


def _local_keys(imported: Contents, into: Contents) -> dict[str, str]:
    """A name belongs to one key, so somebody who is known here by that name gets the key that they have here."""
    named = {person.name: key for key, person in into.people.items() if person.name}
    merged = {alias: key for key, person in into.people.items() for alias in person.aliases}
    here, there, keys = into.by_person(), imported.by_person(), {}
    for key, person in imported.people.items():
        keys[key] = named.get(person.name) or merged.get(key, key)
        if person.name in named and are_two_people(face_of(here[keys[key]]), face_of(there[key])):
            raise ValueError(f"{person.name!r} is somebody else here than in the import; rename one of them first")
    return keys


def _shifted(contents: Contents, start: int, offset: int) -> Contents:
    """Move unsaved ids, those from `start` on, past the ones that another writer has taken meanwhile."""

    def moved(number: int) -> int:
        return number + offset if number >= start else number

    clusters = (
        replace(cluster, id=moved(cluster.id), cases={moved(case): view for case, view in cluster.cases.items()})
        if max(cluster.id, *cluster.cases) >= start
        else cluster
        for cluster in contents.clusters.values()
    )
    utility = {moved(case): uses for case, uses in contents.utility.items()}
    return Contents.of(clusters, utility, contents.next_id + offset, contents.people)


def _joint(ours: Cluster, base: Cluster, theirs: Cluster) -> Cluster:
    """Where both changed a cluster, theirs stands and our new cases join it."""
    if (theirs.person, theirs.embedding_version) != (ours.person, ours.embedding_version):
        return theirs
    return replace(theirs, cases={**theirs.cases, **ours.without(_pictures(base) | _pictures(theirs)).cases})


def _same(first: Cluster, second: Cluster) -> bool:
    return (first.person, *first.cases) == (second.person, *second.cases) and _pictures(first) == _pictures(second)


def _pictures(cluster: Cluster) -> set[bytes]:
    return set(map(picture, cluster.views))

"""The graph whose edges are the positive pairs. Its connected components are the paraphrase classes."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from paracade.extras import needs_extra
from paracade.training.augment.labels import Edge

with needs_extra("augment"):
    import networkx as nx


class ParaphraseGraph:
    """Two texts are linked if a chain of at most `reach` edges joins them, or any chain if that is None."""

    def __init__(self, size: int, edges: Iterable[Edge], reach: int | None) -> None:
        self.size = size
        self.reach = size if reach is None else min(reach, size)
        self._graph = nx.empty_graph(size)
        self._graph.add_edges_from((a, b) for a, b in edges if a != b)
        self.neighbours: list[Collection[int]] = [around for _, around in self._graph.adjacency()]
        self.classes: list[set[int]] = list(nx.connected_components(self._graph))
        self.class_of = [0] * size
        for number, members in enumerate(self.classes):
            for text in members:
                self.class_of[text] = number
        #: For each class, whether it is known that all its texts are linked. Such a class needs no search.
        self.whole = [self._is_whole(members) for members in self.classes]

    def linked(self, a: int, b: int) -> bool:
        number = self.class_of[a]
        return number == self.class_of[b] and (self.whole[number] or bool(self.chain(a, b)))

    def around(self, texts: Collection[int]) -> set[int]:
        """These texts, and all that are linked to one of them."""
        numbers = {self.class_of[text] for text in texts}
        found = set[int]().union(*(self.classes[number] for number in numbers if self.whole[number]))
        if rest := [text for text in texts if text not in found]:
            found.update(*islice(nx.bfs_layers(self._graph, rest), self.reach + 1))
        return found

    def neighbourhoods(self) -> Iterator[tuple[list[int], set[int]]]:
        """Every text with what is `around` it. Texts that are known to share that come together."""
        for members, whole in zip(self.classes, self.whole, strict=True):
            if whole:
                yield sorted(members), members
            else:
                yield from (([text], self.around([text])) for text in sorted(members))

    def chain(self, a: int, b: int) -> list[int]:
        """The texts of a shortest chain from `a` to another text `b`, or none if they are not linked."""
        # networkx's two-sided search has no limit, and would scan a star's hub again for each pair of leaves.
        start, end = _Search(a, self.neighbours), _Search(b, self.neighbours)
        for _ in range(self.reach):
            cheaper, other = (start, end) if start.cost <= end.cost else (end, start)
            for text in cheaper.advance():
                if text in other.parents:
                    return start.way_back(text)[::-1] + end.way_back(text)[1:]
        return []

    def _is_whole(self, members: set[int]) -> bool:
        if len(members) - 1 <= self.reach:
            return True
        hub = max(members, key=lambda text: len(self.neighbours[text]))
        return len(nx.single_source_shortest_path_length(self._graph, hub, self.reach // 2)) == len(members)


class _Search:
    """One side of a breadth-first search. `cost` is the number of edges that the next layer takes."""

    def __init__(self, origin: int, neighbours: list[Collection[int]]) -> None:
        self.parents = {origin: origin}
        self.cost = len(neighbours[origin])
        self._layer = [origin]
        self._neighbours = neighbours

    def advance(self) -> list[int]:
        reached = {
            text: parent
            for parent in self._layer
            for text in self._neighbours[parent]
            if text not in self.parents
        }
        self.parents.update(reached)
        self._layer = list(reached)
        self.cost = sum(len(self._neighbours[text]) for text in reached)
        return self._layer

    def way_back(self, text: int) -> list[int]:
        way = [text]
        while self.parents[way[-1]] != way[-1]:
            way.append(self.parents[way[-1]])
        return way

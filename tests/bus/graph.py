"""Looks things up in the triples that a flow sent."""

from collections import defaultdict

TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
DERIVED_FROM = "http://www.w3.org/ns/prov#wasDerivedFrom"
TG = "https://trustgraph.ai/ns/"


class Graph:
    def __init__(self, messages, name="urn:graph:source"):
        self.objects = defaultdict(set)
        for triple in (triple for message in messages for triple in message.triples if triple.g == name):
            assert (triple.s.type, triple.p.type) == ("i", "i")
            self.objects[triple.s.iri, triple.p.iri].add({"i": triple.o.iri, "l": triple.o.value}[triple.o.type])

    def all(self, subject, predicate):
        return self.objects.get((subject, predicate), set())

    def one(self, subject, predicate):
        (value,) = self.all(subject, predicate)
        return value

    def entities(self):
        return {subject for subject, predicate in self.objects if predicate == DERIVED_FROM}

    def ancestors(self, entity):
        if not self.all(entity, DERIVED_FROM):
            return []
        parent = self.one(entity, DERIVED_FROM)
        return [parent, *self.ancestors(parent)]

//! RDF statements in TrustGraph's JSON form.

use oxrdf::vocab::xsd;
use schemars::JsonSchema;
use serde::Serialize;

use super::Metadata;

/// The provenance of one document, page, chunk or image.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Triples<'a> {
    pub metadata: &'a Metadata,
    pub triples: &'a [Triple],
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Triple {
    pub s: Term,
    pub p: Term,
    pub o: Term,
    /// The graph's IRI, or null for the default graph.
    pub g: Option<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type")]
pub enum Term {
    #[serde(rename = "i")]
    Iri { iri: String },
    #[serde(rename = "b")]
    Blank { id: String },
    #[serde(rename = "l")]
    Literal {
        value: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        datatype: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        language: Option<String>,
    },
}

impl Triple {
    pub fn new(triple: oxrdf::Triple, graph: Option<&'static str>) -> Self {
        Self {
            s: oxrdf::Term::from(triple.subject).into(),
            p: oxrdf::Term::from(triple.predicate).into(),
            o: triple.object.into(),
            g: graph,
        }
    }
}

impl From<oxrdf::Term> for Term {
    fn from(term: oxrdf::Term) -> Self {
        match term {
            oxrdf::Term::NamedNode(node) => Self::Iri { iri: node.into_string() },
            oxrdf::Term::BlankNode(node) => Self::Blank { id: node.into_string() },
            oxrdf::Term::Literal(literal) => {
                let language = literal.language().map(str::to_owned);
                let is_typed = language.is_none() && literal.datatype() != xsd::STRING;
                Self::Literal {
                    value: literal.value().to_owned(),
                    datatype: is_typed.then(|| literal.datatype().as_str().to_owned()),
                    language,
                }
            }
        }
    }
}

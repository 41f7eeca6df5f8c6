//! The tokenizer's languages, and its operations on lists of terms.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use topicterms_tokenizer::{self as tokenizer, LANGUAGES, Language, StopWords, Tokenizer};
use topicterms_vocabulary::{Term, TermsBuilder};

use crate::terms::Terms;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The tables of the languages that Python has named in a list.
pub struct Languages(Vec<&'static Language>);

impl FromPyObject<'_, '_> for Languages {
    type Error = PyErr;

    fn extract(names: Borrowed<PyAny>) -> PyResult<Self> {
        let find_language = |name: String| {
            let language = LANGUAGES.iter().find(|language| language.name == name);
            language.ok_or_else(|| PyValueError::new_err(format!("unknown language {name:?}")))
        };
        let names: Vec<String> = names.extract()?;
        names.into_iter().map(find_language).collect::<PyResult<_>>().map(Self)
    }
}

impl Languages {
    pub fn make_tokenizer(&self) -> Tokenizer {
        Tokenizer::new(self.0.clone())
    }
}

/// Uses the caller's `entries`, or else the stop lists of the tokenizer's languages.
pub fn make_stop_words(tokenizer: &Tokenizer, entries: Option<&Terms>) -> StopWords {
    StopWords::new(tokenizer, entries.map(|entries| iter_texts(entries).collect()))
}

pub fn iter_texts(terms: &Terms) -> impl Iterator<Item = &str> {
    (0..terms.terms.len()).map(|index| terms.terms.text(index))
}

/// Returns each language's name and ISO 639-1 code.
#[pyfunction]
pub fn list_languages() -> Vec<(&'static str, &'static str)> {
    LANGUAGES.iter().map(|language| (language.name, language.code)).collect()
}

#[pyfunction]
pub fn list_stop_words(languages: Languages) -> Vec<&'static str> {
    languages.0.iter().flat_map(|language| language.list_stop_words()).collect()
}

#[pyfunction]
pub fn list_negators(languages: Languages) -> Vec<&'static str> {
    languages.0.iter().flat_map(|language| language.iter_negators()).collect()
}

/// Returns each of `terms` in the letter case and normal form that the tokenizer produces.
#[pyfunction]
pub fn normalize_terms(terms: &Terms, languages: Languages) -> Terms {
    let tokenizer = languages.make_tokenizer();
    let mut normalized = TermsBuilder::with_capacity(terms.terms.len());
    iter_texts(terms).for_each(|term| normalized.push(Term::new(&tokenizer.normalize(term))));
    normalized.finish().into()
}

/// Returns each of `entries` as the term that it would be in a text.
#[pyfunction]
pub fn tokenize_entries(
    entries: &Terms,
    languages: Languages,
    stop_words: Option<&Terms>,
) -> Terms {
    let tokenizer = languages.make_tokenizer();
    let stop_words = make_stop_words(&tokenizer, stop_words);
    tokenizer::tokenize_entries(tokenizer, stop_words, &entries.terms).into()
}

/// Returns whether each of `terms` is a stop word.
#[pyfunction]
pub fn find_stop_words<'py>(
    py: Python<'py>,
    terms: &Terms,
    languages: Languages,
    stop_words: Option<&Terms>,
) -> Array<'py, bool> {
    let tokenizer = languages.make_tokenizer();
    let stop_words = make_stop_words(&tokenizer, stop_words);
    let is_stop_word = |term| stop_words.contains(&tokenizer, &tokenizer.normalize(term));
    PyArray1::from_iter(py, iter_texts(terms).map(is_stop_word))
}

/// Returns the indices that `distinct` selects from a complete ranking. `weights` is by term.
#[pyfunction]
pub fn select_distinct_indices(
    terms: &Terms,
    ranked_term_ids: PyReadonlyArray1<u32>,
    weights: PyReadonlyArray1<f64>,
    n_terms: usize,
    languages: Languages,
) -> PyResult<Vec<usize>> {
    let tokenizer = languages.make_tokenizer();
    let (term_ids, weights) = (ranked_term_ids.as_slice()?, weights.as_slice()?);
    let get_weight = |term_id: u32| weights[term_id as usize];
    Ok(tokenizer::select_distinct_indices(&terms.terms, &tokenizer, term_ids, n_terms, get_weight))
}

//! `LabelCounter` and `ExampleScorer`, which compute the labels of classes and their examples.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use topicterms_tokenizer::{self as tokenizer, ClassSizes, CountRows, LabelOptions};

use crate::documents::{DocumentColumn, for_each_text_batch, run_counting_job};
use crate::languages::{Languages, iter_texts};
use crate::terms::Terms;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// The fields of `CountRows`.
type CountColumns<'py> =
    (Array<'py, u32>, Terms, Array<'py, bool>, Array<'py, u64>, Array<'py, u64>);
/// The text, the form and the number of documents of each term of a label.
type Label = Vec<(String, String, u64)>;

#[pyclass]
pub struct LabelCounter {
    counter: tokenizer::LabelCounter,
    thread_limit: Option<usize>,
}

#[pymethods]
impl LabelCounter {
    #[new]
    fn new(languages: Languages, thread_limit: Option<usize>) -> Self {
        Self { counter: tokenizer::LabelCounter::new(languages.make_tokenizer()), thread_limit }
    }

    /// Counts `documents`, each of which has its entry of `classes`.
    fn add_documents(
        &mut self,
        documents: DocumentColumn,
        classes: PyReadonlyArray1<u32>,
    ) -> PyResult<()> {
        documents.count(classes, self.thread_limit, |executor, batch| {
            self.counter.add_documents(executor, batch)
        })
    }

    /// Adds columns of one length, such as `to_rows` returns.
    fn add_rows(
        &mut self,
        classes: PyReadonlyArray1<u32>,
        terms: &Terms,
        starts_sentence: PyReadonlyArray1<bool>,
        documents: PyReadonlyArray1<u64>,
        occurrences: PyReadonlyArray1<u64>,
    ) -> PyResult<()> {
        let rows = CountRows {
            classes: classes.to_vec()?,
            terms: terms.terms.clone(),
            starts_sentence: starts_sentence.to_vec()?,
            documents: documents.to_vec()?,
            occurrences: occurrences.to_vec()?,
        };
        run_counting_job(classes.py(), self.thread_limit, rows.classes.len(), |executor| {
            self.counter.add_rows(executor, &rows)
        })
    }

    /// Gives each class its entry of `new_classes`. This must precede `to_rows` and `rank`.
    fn renumber_classes(
        &mut self,
        new_classes: PyReadonlyArray1<u32>,
        class_count: usize,
    ) -> PyResult<()> {
        let (py, new_classes) = (new_classes.py(), new_classes.as_slice()?);
        run_counting_job(py, self.thread_limit, self.counter.count_pairs(), |executor| {
            self.counter.renumber_classes(executor, new_classes, class_count)
        })
    }

    fn is_empty(&self) -> bool {
        self.counter.count_pairs() == 0
    }

    fn to_rows<'py>(&self, py: Python<'py>) -> PyResult<CountColumns<'py>> {
        let rows =
            run_counting_job(py, self.thread_limit, self.counter.count_pairs(), |executor| {
                self.counter.to_rows(executor)
            })?;
        Ok((
            rows.classes.into_pyarray(py),
            rows.terms.into(),
            rows.starts_sentence.into_pyarray(py),
            rows.documents.into_pyarray(py),
            rows.occurrences.into_pyarray(py),
        ))
    }

    fn rank(
        &mut self,
        document_counts: PyReadonlyArray1<u64>,
        group_offsets: Vec<usize>,
        n_terms: usize,
        min_documents: u64,
        exclude: &Terms,
    ) -> PyResult<Vec<Label>> {
        let py = document_counts.py();
        let sizes = ClassSizes {
            document_counts: document_counts.as_slice()?,
            group_offsets: &group_offsets,
        };
        let options = LabelOptions { n_terms, min_documents };
        let exclude = Vec::from_iter(iter_texts(exclude));
        let labels =
            run_counting_job(py, self.thread_limit, self.counter.count_pairs(), |executor| {
                self.counter.rank(executor, sizes, options, &exclude)
            })?;
        let convert_term = |term: tokenizer::LabelTerm| (term.text, term.form, term.documents);
        Ok(labels.into_iter().map(|terms| terms.into_iter().map(convert_term).collect()).collect())
    }
}

#[pyclass]
pub struct ExampleScorer {
    scorer: tokenizer::ExampleScorer,
    thread_limit: Option<usize>,
}

#[pymethods]
impl ExampleScorer {
    #[new]
    fn new(
        py: Python,
        forms_by_class: Vec<Vec<String>>,
        languages: Languages,
        thread_limit: Option<usize>,
    ) -> PyResult<Self> {
        let scorer = run_counting_job(py, thread_limit, 0, |executor| {
            let tokenizer = languages.make_tokenizer();
            tokenizer::ExampleScorer::new(executor, tokenizer, &forms_by_class)
        })?;
        Ok(Self { scorer, thread_limit })
    }

    /// Returns the score and the fingerprint of each of `texts`. Each has a class, and none is null.
    fn score_texts<'py>(
        &mut self,
        texts: &Bound<'py, PyAny>,
        classes: PyReadonlyArray1<u32>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, u64>)> {
        let py = texts.py();
        let mut results = Vec::new();
        for_each_text_batch(texts, classes.as_slice()?, self.thread_limit, |batch, byte_count| {
            results.extend(run_counting_job(py, self.thread_limit, byte_count, |executor| {
                self.scorer.score_texts(executor, &batch)
            })?);
            Ok(())
        })?;
        let (scores, fingerprints): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        Ok((scores.into_pyarray(py), fingerprints.into_pyarray(py)))
    }

    /// Returns whether each of `texts` is selected. They are in order of class, and then best first.
    fn select_distinct<'py>(
        &mut self,
        py: Python<'py>,
        texts: &Terms,
        classes: PyReadonlyArray1<u32>,
        example_count: usize,
    ) -> PyResult<Array<'py, bool>> {
        let texts = Vec::from_iter(classes.as_slice()?.iter().copied().zip(iter_texts(texts)));
        let is_selected = run_counting_job(py, self.thread_limit, texts.len(), |executor| {
            self.scorer.select_distinct(executor, &texts, example_count)
        })?;
        Ok(is_selected.into_pyarray(py))
    }
}

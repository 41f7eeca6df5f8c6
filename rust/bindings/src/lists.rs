//! A ranking with the text of its terms, and its conversion to the columns of a long table.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, StructArray};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use topicterms_core::Ranking;
use topicterms_vocabulary::{self as vocabulary, Term, TermsBuilder};

use crate::arrow::Exported;
use crate::terms::Terms;

/// Ranked lists of terms, ordered by measure and then by topic.
///
/// `terms` and `values` are the concatenation of all lists, and `lengths` gives their sizes.
#[pyclass(frozen)]
pub struct RankedTerms {
    lengths: Vec<usize>,
    terms: vocabulary::Terms,
    values: Float64Array,
}

impl RankedTerms {
    pub fn from_ranking(ranking: Ranking, vocab: &vocabulary::Terms) -> Self {
        let terms = vocab.take(ranking.terms.iter().map(|&term_id| term_id as usize));
        Self { lengths: ranking.lengths, terms, values: ranking.values.into() }
    }

    /// Concatenates the values of `generate_values(list_index, length)` for every list.
    fn build_integer_column<I: Iterator<Item = i64>>(
        &self,
        generate_values: impl Fn(usize, usize) -> I,
    ) -> ArrayRef {
        let mut column = Vec::with_capacity(self.values.len());
        for (list_index, &length) in self.lengths.iter().enumerate() {
            column.extend(generate_values(list_index, length));
        }
        Arc::new(Int64Array::from(column))
    }
}

#[pymethods]
impl RankedTerms {
    #[new]
    fn new(
        lengths: Vec<usize>,
        vocab: &Terms,
        term_ids: PyReadonlyArray1<u32>,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<Self> {
        let ranking = Ranking { lengths, terms: term_ids.to_vec()?, values: values.to_vec()? };
        Ok(Self::from_ranking(ranking, &vocab.terms))
    }

    fn lengths<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.lengths.iter().map(|&length| length as i64))
    }

    fn terms(&self) -> Terms {
        self.terms.clone().into()
    }

    /// Returns a struct array with the fields `measure`, `rank`, `term` and `value`. A `topic`
    /// field precedes them unless `topic_ids` is `None`.
    fn to_struct_array(
        &self,
        measures: Vec<String>,
        topic_ids: Option<Vec<i64>>,
    ) -> PyResult<Exported> {
        let mut columns = Vec::new();
        if let Some(topic_ids) = topic_ids {
            let topic_column = self.build_integer_column(|list_index, length| {
                repeat_n(topic_ids[list_index % topic_ids.len()], length)
            });
            columns.push(("topic", topic_column));
        }
        let mut measure_column = TermsBuilder::with_capacity(self.values.len());
        let lists_per_measure = (self.lengths.len() / measures.len()).max(1);
        for (measure, lengths) in measures.iter().zip(self.lengths.chunks(lists_per_measure)) {
            measure_column.push_repeated(Term::new(measure), lengths.iter().sum());
        }
        columns.extend([
            ("measure", Arc::new(measure_column.finish().array().clone()) as ArrayRef),
            ("rank", self.build_integer_column(|_, length| 1..length as i64 + 1)),
            ("term", Arc::new(self.terms.array().clone())),
            ("value", Arc::new(self.values.clone())),
        ]);
        let table = StructArray::try_from(columns)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Exported(Arc::new(table)))
    }
}

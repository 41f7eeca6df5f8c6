//! Finds each topic's best match in another model.
//!
//! A topic is the vector of the square roots of its probabilities, so the similarity of two topics
//! is their dot product. A broad topic has a high similarity to every other. Matches are therefore
//! chosen by the cosine after the centroid of both models' topics is subtracted. That score is
//! symmetric, and is greatest for equal topics.

use crate::error::{Error, Result, check_length_is_term_count, try_zeroed_vec};
use crate::executor::Executor;
use crate::matrix::sparse::Sparse;

/// Squared distances and score differences below this may be rounding error, which differs between
/// a dense and a sparse dot product.
const TOLERANCE: f64 = 1e-9;
/// The scores of two equal topics. Both exceed any cosine, and equal ids break a tie.
const EQUAL_SCORE: f64 = 2.0;
const EQUAL_WITH_SAME_ID_SCORE: f64 = 3.0;

/// For a topic `u` and the centroid `c`: `u · u`, `u · c − c · c / 2`, and a code for its id.
type TopicSummary = [f64; 3];

struct Topic {
    squared_norm: f64,
    offset: f64,
    id_code: f64,
    /// The reciprocal of the distance to the centroid.
    scale: f64,
}

impl Topic {
    fn from_summary(&[squared_norm, offset, id_code]: &TopicSummary) -> Self {
        let scale = (squared_norm - 2.0 * offset).max(TOLERANCE).sqrt().recip();
        Self { squared_norm, offset, id_code, scale }
    }

    /// Returns a positive score in units of `TOLERANCE`, so that rounding does not break ties.
    fn compute_score(&self, other: &Self, similarity: f64) -> u32 {
        let squared_distance = self.squared_norm + other.squared_norm - 2.0 * similarity;
        let score = if squared_distance > TOLERANCE {
            let centered = similarity - (self.offset + other.offset);
            (centered * (self.scale * other.scale)).clamp(-1.0, 1.0)
        } else if self.id_code == other.id_code {
            EQUAL_WITH_SAME_ID_SCORE
        } else {
            EQUAL_SCORE
        };
        ((score + 1.0) / TOLERANCE + 1.5) as u32
    }
}

/// Returns, for each of `topics`, the index, similarity and score of the highest-scoring element of
/// `candidates`. A tie goes to the lowest index.
///
/// `get_similarities` returns one topic's similarity to each candidate. A candidate with similarity
/// 0 is never selected, and the result is all zeros if there is no other.
pub fn find_best_matches<Row: AsRef<[f64]>>(
    executor: Executor,
    topics: &[TopicSummary],
    candidates: &[TopicSummary],
    get_similarities: impl Fn(usize) -> Row + Sync + Send,
) -> Result<Vec<(u32, f64, u32)>> {
    let candidates = Vec::from_iter(candidates.iter().map(Topic::from_summary));
    executor.map_jobs(topics.iter().enumerate(), |(topic_index, summary)| {
        let (topic, similarities) = (Topic::from_summary(summary), get_similarities(topic_index));
        let (mut best_index, mut best_similarity, mut best_score) = (0, 0.0, 0);
        for (index, (&similarity, candidate)) in
            (0..).zip(similarities.as_ref().iter().zip(&candidates))
        {
            if similarity > 0.0 {
                let score = topic.compute_score(candidate, similarity);
                if score > best_score {
                    (best_index, best_similarity, best_score) = (index, similarity, score);
                }
            }
        }
        Ok((best_index, best_similarity, best_score))
    })
}

impl Sparse<'_> {
    /// Returns a function from a row index to that row's dot product with each row of `other`.
    ///
    /// `columns` maps each term to its column in `other`, or to the column count of `other` if the
    /// term does not occur there.
    pub fn prepare_dot_products(
        &self,
        other: &Sparse,
        columns: &[u32],
    ) -> Result<impl Fn(usize) -> Vec<f64>> {
        let (row_count, column_count) = other.shape();
        check_length_is_term_count("columns", columns.len(), self.term_count)?;
        if let Some(column) = columns.iter().find(|&&column| column as usize > column_count) {
            return Err(Error::InvalidArgument(format!(
                "columns must be at most {column_count}; got {column}"
            )));
        }
        let iter_entries = || (0..row_count).flat_map(|row| other.row_entries(row));
        // Transpose `other` with a counting sort. Element `term + 1` is the write position of
        // column `term`, so after that column is filled it is the start offset of the next column.
        let mut column_offsets = try_zeroed_vec::<usize>(column_count + 3)?;
        iter_entries().for_each(|(_, term, _)| column_offsets[term + 2] += 1);
        for column in 2..column_offsets.len() {
            column_offsets[column] += column_offsets[column - 1];
        }
        let entry_count = other.values.len();
        let mut rows = try_zeroed_vec::<u32>(entry_count)?;
        let mut values = try_zeroed_vec::<f64>(entry_count)?;
        for (row, term, value) in iter_entries() {
            let next_index = &mut column_offsets[term + 1];
            (rows[*next_index], values[*next_index]) = (row as u32, value);
            *next_index += 1;
        }
        Ok(move |row| {
            let mut sums = vec![0.0; row_count];
            for (_, term, value) in self.row_entries(row) {
                let column = columns[term] as usize;
                let entry_range = column_offsets[column]..column_offsets[column + 1];
                for (&other_row, other_value) in
                    rows[entry_range.clone()].iter().zip(&values[entry_range])
                {
                    sums[other_row as usize] += value * other_value;
                }
            }
            sums
        })
    }
}

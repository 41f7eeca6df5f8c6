//! Selects terms from a ranked list so that no two of them share a word.
//!
//! The list is read from the top, and a term is skipped if one of its stems has been used. A term
//! is replaced by a longer phrase that contains it, if that phrase is within the lookahead and
//! nearly as probable: `chief justice` replaces `justice` if that seldom occurs alone. Negators do
//! not count as words, so `not received` and `not working` can both be selected.

use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashSet};
use topicterms_core::{Error, Executor, Matrix, Ranking, Request, rank_terms};
use topicterms_vocabulary::{Term, TermIndex, Terms};

use crate::roles::RoleTable;
use crate::text::tokenizer::{Tokenizer, WORD_SEPARATORS};

/// A phrase can replace a term if it is among this many terms after it.
const PHRASE_LOOKAHEAD: usize = 200;
/// The phrase also needs this fraction of the term's probability, less a margin for rounding.
const MIN_PROBABILITY_RATIO: f64 = 2.0 / 3.0 - 1e-12;
/// The most terms in the deep lists of one call of `rank_terms`, which bounds their memory.
const MAX_RANKED_TERMS: usize = 1 << 22;

/// A prefix of a topic's ranking.
struct RankedList<'a> {
    term_ids: &'a [u32],
    /// Whether no more terms follow in the full ranking.
    is_complete: bool,
}

/// Splits and stems terms on demand, and caches the result.
struct DistinctSelector<'a> {
    terms: &'a Terms,
    tokenizer: &'a Tokenizer,
    role_table: &'a RoleTable,
    /// Zero if no term has several words.
    lookahead: usize,
    stems: TermIndex,
    /// The range of each term's stems in `stem_ids`, and whether the term has a negator.
    cache: HashMap<u32, (Range<usize>, bool), RandomState>,
    stem_ids: Vec<u32>,
}

impl<'a> DistinctSelector<'a> {
    fn new(
        terms: &'a Terms,
        tokenizer: &'a Tokenizer,
        role_table: &'a RoleTable,
        lookahead: usize,
    ) -> Self {
        let (stems, cache, stem_ids) = Default::default();
        Self { terms, tokenizer, role_table, lookahead, stems, cache, stem_ids }
    }

    /// Returns the stems of a term, and whether it has a negator.
    fn get_stems(&mut self, term_id: u32) -> (&[u32], bool) {
        let Self { terms, tokenizer, role_table, stems, cache, stem_ids, .. } = self;
        let (range, is_negated) = cache.entry(term_id).or_insert_with(|| {
            let start = stem_ids.len();
            let mut is_negated = false;
            tokenizer.for_each_term_word(terms.text(term_id as usize), |word| {
                match role_table.get(role_table.find(word)).negator {
                    Some(_) => is_negated = true,
                    None => stem_ids.push(stems.intern(Term::new(&tokenizer.stem(word)))),
                }
            });
            (start..stem_ids.len(), is_negated)
        });
        (&stem_ids[range.clone()], *is_negated)
    }

    /// Returns the selected indices of `list` in order, or `None` if it needs a longer list.
    fn select(
        &mut self,
        list: RankedList,
        n_terms: usize,
        get_probability: impl Fn(u32) -> f64,
    ) -> Option<Vec<usize>> {
        let RankedList { term_ids, is_complete } = list;
        let mut selected = Vec::new();
        let mut term_stems = Vec::new();
        let mut used_stems = HashSet::<u32, RandomState>::default();
        for (index, &term_id) in term_ids.iter().enumerate() {
            if selected.len() == n_terms {
                break;
            }
            let (stems, is_negated) = self.get_stems(term_id);
            if stems.iter().any(|stem| used_stems.contains(stem)) {
                continue;
            }
            stems.clone_into(&mut term_stems);
            if index + self.lookahead >= term_ids.len() && !is_complete {
                return None;
            }
            let min_probability = MIN_PROBABILITY_RATIO * get_probability(term_id);
            let mut best_index = index;
            let mut best_length = term_stems.len();
            let candidates = term_ids.iter().enumerate().skip(index + 1).take(self.lookahead);
            for (candidate_index, &candidate) in candidates {
                let is_phrase = self.terms.text(candidate as usize).contains(WORD_SEPARATORS);
                if term_stems.is_empty()
                    || !is_phrase
                    || get_probability(candidate) < min_probability
                {
                    continue;
                }
                let (stems, is_candidate_negated) = self.get_stems(candidate);
                let contains_term = stems.len() > best_length
                    && (is_candidate_negated || !is_negated)
                    && stems.windows(term_stems.len()).any(|window| window == term_stems);
                if contains_term && !stems.iter().any(|stem| used_stems.contains(stem)) {
                    (best_index, best_length) = (candidate_index, stems.len());
                }
            }
            used_stems.extend(self.get_stems(term_ids[best_index]).0);
            selected.push(best_index);
        }
        selected.sort_unstable();
        (is_complete || selected.len() == n_terms).then_some(selected)
    }
}

/// Returns the indices of the selected terms in `ranked_term_ids`, which is a complete ranking.
pub fn select_distinct_indices(
    terms: &Terms,
    tokenizer: &Tokenizer,
    ranked_term_ids: &[u32],
    n_terms: usize,
    get_probability: impl Fn(u32) -> f64,
) -> Vec<usize> {
    let role_table = RoleTable::new(tokenizer);
    let list = RankedList { term_ids: ranked_term_ids, is_complete: true };
    let mut selector = DistinctSelector::new(terms, tokenizer, &role_table, PHRASE_LOOKAHEAD);
    selector.select(list, n_terms, get_probability).unwrap_or_default()
}

/// Like `rank_terms`, but with distinct terms. Each list is ranked deeper until it is long enough.
pub fn rank_distinct_terms(
    executor: Executor,
    matrix: &Matrix,
    request: &Request,
    terms: &Terms,
    tokenizer: &Tokenizer,
) -> Result<Ranking, Error> {
    let role_table = RoleTable::new(tokenizer);
    let has_phrases = (0..terms.len()).any(|index| terms.text(index).contains(WORD_SEPARATORS));
    let lookahead = if has_phrases { PHRASE_LOOKAHEAD } else { 0 };
    let topic_count = request.topics.len();
    // By measure and then by topic. A list is `None` until it is finished.
    let mut lists = vec![None; topic_count * request.measures.len()];
    let mut pending_topics = Vec::from_iter(0..topic_count);
    let mut depth = 3 * request.n_terms + lookahead;
    loop {
        depth = depth.min(terms.len());
        let blocks =
            pending_topics.chunks(MAX_RANKED_TERMS.div_ceil(depth * request.measures.len()));
        // With no topics, `rank_terms` still has to validate the matrix.
        for block in blocks.chain(pending_topics.is_empty().then_some(&[][..])) {
            let rows = Vec::from_iter(block.iter().map(|&index| request.topics[index]));
            let deep_request = Request { topics: &rows, n_terms: depth, ..*request };
            let deep_ranking = rank_terms(executor, matrix, &deep_request)?;
            let selections = executor.map_jobs_with_scratch(
                deep_ranking.lists().enumerate(),
                || DistinctSelector::new(terms, tokenizer, &role_table, lookahead),
                |selector, (list_index, (term_ids, values))| {
                    let is_complete = term_ids.len() < depth || depth == terms.len();
                    let row = rows[list_index % rows.len()];
                    let list = RankedList { term_ids, is_complete };
                    let get_probability = |term_id| matrix.weight(row, term_id as usize);
                    let indices = selector.select(list, request.n_terms, get_probability);
                    let get_entry = |index: usize| (term_ids[index], values[index]);
                    Ok(indices.map(|indices| Vec::from_iter(indices.into_iter().map(get_entry))))
                },
            )?;
            for (list_index, selection) in selections.into_iter().enumerate() {
                let measure_index = list_index / rows.len();
                lists[measure_index * topic_count + block[list_index % rows.len()]] = selection;
            }
        }
        pending_topics
            .retain(|&index| lists[index..].iter().step_by(topic_count).any(Option::is_none));
        if pending_topics.is_empty() {
            let lengths = lists.iter().flatten().map(Vec::len).collect();
            let (terms, values) = lists.into_iter().flatten().flatten().unzip();
            return Ok(Ranking { lengths, terms, values });
        }
        depth *= 4;
    }
}

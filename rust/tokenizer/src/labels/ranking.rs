//! Ranks the keys of each class, and selects its label.
//!
//! The label takes keys in the order of their `score`, and skips each that shares a stem with one
//! already taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::RandomState;
use hashbrown::HashSet;
use topicterms_core::{Error, Executor};

use crate::interner::TokenInterner;
use crate::labels::class_runs::{ClassRuns, map_classes};
use crate::labels::display::{choose_form, remove_inserted_spaces};
use crate::labels::score::{Frequency, Totals};
use crate::labels::shard::{FormCount, LabelShard};
use crate::labels::stems::{NEGATION, StemTable};

#[derive(Clone, Copy)]
pub struct LabelOptions {
    pub n_terms: usize,
    pub min_documents: u64,
}

#[derive(Clone, Copy)]
pub struct ClassSizes<'a> {
    pub document_counts: &'a [u64],
    /// The first class of each group, and then the number of classes.
    pub group_offsets: &'a [usize],
}

pub struct LabelTerm {
    /// The term as a text would write it.
    pub text: String,
    /// The term with its tokens separated by single spaces, as in stored counts.
    pub form: String,
    /// The number of the class's documents that have the term.
    pub documents: u64,
}

struct Candidate {
    score: f64,
    in_class: Frequency,
    group_occurrences: u64,
    shard_index: u32,
    key_id: u32,
}

/// What one shard contributes to the labels.
#[derive(Default)]
struct ShardCandidates {
    candidates: ClassRuns<Candidate>,
    /// Pairs of a group and a token that is more often capitalized than not, within a sentence.
    proper_nouns: HashSet<(usize, u32), RandomState>,
}

pub struct Ranker<'a> {
    pub interner: &'a TokenInterner,
    pub stems: &'a StemTable,
    /// The runs of each one's counts are sorted.
    pub shards: &'a [LabelShard],
    pub sizes: ClassSizes<'a>,
    pub options: LabelOptions,
    pub excluded_keys: HashSet<Vec<u32>, RandomState>,
}

impl Ranker<'_> {
    pub fn rank(&self, executor: Executor) -> Result<Vec<Vec<LabelTerm>>, Error> {
        let classes = self.compute_totals(executor)?;
        let shard_results = executor.map_jobs(0..self.shards.len(), |shard_index| {
            Ok(self.find_candidates(shard_index, &classes))
        })?;
        let candidates = Vec::from_iter(shard_results.iter().map(|result| &result.candidates));
        map_classes(executor, classes.len(), &candidates, |class, runs| {
            let (group, totals) = &classes[class];
            let candidates = Vec::from_iter(runs.iter().flat_map(|&(_, run)| run));
            let format_term = |term: &Candidate| {
                let proper_nouns = &shard_results[term.shard_index as usize].proper_nouns;
                self.format_term(class, term, |token| proper_nouns.contains(&(*group, token)))
            };
            self.select_terms(&candidates, totals).into_iter().map(format_term).collect()
        })
    }

    /// Returns the group and the totals of each class.
    fn compute_totals(&self, executor: Executor) -> Result<Vec<(usize, Totals)>, Error> {
        let ClassSizes { document_counts, group_offsets } = self.sizes;
        let counts = Vec::from_iter(self.shards.iter().map(|shard| &shard.counts));
        let class_totals = map_classes(executor, document_counts.len(), &counts, |class, runs| {
            let mut total = Frequency::default();
            runs.iter().flat_map(|&(_, run)| run).for_each(|count| total.add(count.into()));
            Frequency { documents: document_counts[class], ..total }
        })?;
        let groups = group_offsets.windows(2).enumerate().flat_map(|(group, bounds)| {
            let class_totals = &class_totals[bounds[0]..bounds[1]];
            let mut in_group = Frequency::default();
            class_totals.iter().for_each(|&total| in_group.add(total));
            class_totals.iter().map(move |&in_class| (group, Totals { in_class, in_group }))
        });
        Ok(groups.collect())
    }

    fn find_candidates(&self, shard_index: usize, classes: &[(usize, Totals)]) -> ShardCandidates {
        let shard = &self.shards[shard_index];
        let get_key_index = |count: &FormCount| shard.get_key_id(count.form_id) as usize;
        let get_group = |class: u32| classes[class as usize].0;
        let mut result = ShardCandidates::default();
        // These are indexed by id, and only the entries that were used are cleared afterwards.
        let mut in_group = vec![Frequency::default(); shard.key_count()];
        let mut in_class = in_group.clone();
        let mut form_occurrences = vec![0; shard.form_count()];
        let runs = Vec::from_iter(shard.counts.iter());
        for group_runs in runs.chunk_by(|a, b| get_group(a.0) == get_group(b.0)) {
            let iter_counts = || group_runs.iter().flat_map(|&(_, counts)| counts);
            iter_counts().for_each(|count| in_group[get_key_index(count)].add(count.into()));
            for &(class, counts) in group_runs {
                let (_, totals) = &classes[class as usize];
                counts.iter().for_each(|count| in_class[get_key_index(count)].add(count.into()));
                let candidates = counts.iter().map(get_key_index).filter_map(|key_index| {
                    // Taking the entry leaves zeros for the key's other forms, which then fail.
                    let in_class = std::mem::take(&mut in_class[key_index]);
                    let in_group = in_group[key_index];
                    Some(Candidate {
                        score: totals.score_key(in_class, in_group, self.options.min_documents)?,
                        in_class,
                        group_occurrences: in_group.occurrences,
                        shard_index: shard_index as u32,
                        key_id: key_index as u32,
                    })
                });
                result.candidates.open_run(class);
                result.candidates.values.extend(candidates);
            }
            let group = get_group(group_runs[0].0);
            let proper_nouns = self.find_proper_nouns(shard, iter_counts(), &mut form_occurrences);
            result.proper_nouns.extend(proper_nouns.into_iter().map(|token| (group, token)));
            if group + 2 < self.sizes.group_offsets.len() {
                iter_counts()
                    .for_each(|count| in_group[get_key_index(count)] = Frequency::default());
            }
        }
        result
    }

    fn find_proper_nouns<'a>(
        &self,
        shard: &LabelShard,
        counts: impl Iterator<Item = &'a FormCount>,
        form_occurrences: &mut [u64],
    ) -> Vec<u32> {
        let mut words = Vec::new();
        for count in counts {
            if let Some(token_index) = shard.get_mid_sentence_token(count.form_id) {
                let occurrences = &mut form_occurrences[count.form_id as usize];
                words.extend((*occurrences == 0).then_some((token_index, count.form_id)));
                *occurrences = occurrences.saturating_add(count.occurrences);
            }
        }
        let is_proper_noun = |&&(token_index, form_id): &&(u32, u32)| {
            let token = self.interner.get_text(self.interner.get_by_index(token_index));
            let lower_case = self.interner.find(&self.interner.tokenizer.normalize(token));
            let other_id = lower_case.and_then(|index| shard.find_mid_sentence_form(index));
            form_occurrences[form_id as usize]
                > other_id.map_or(0, |id| form_occurrences[id as usize])
        };
        let capitalized = words.iter().filter(|word| self.stems.get_info(word.0).is_capitalized());
        let proper_nouns = capitalized.filter(is_proper_noun).map(|word| word.0).collect();
        words.iter().for_each(|&(_, form_id)| form_occurrences[form_id as usize] = 0);
        proper_nouns
    }

    /// Takes the best candidates that share no stem. Ties are broken only when they are reached.
    fn select_terms<'a>(
        &self,
        candidates: &[&'a Candidate],
        totals: &Totals,
    ) -> Vec<&'a Candidate> {
        let scores = candidates.iter().map(|candidate| to_sort_key(candidate.score));
        let mut heap = BinaryHeap::from_iter(scores.zip(0..));
        let mut selected = Vec::new();
        let mut used_stems = HashSet::<u32, RandomState>::default();
        while let Some(&(best_score, _)) = heap.peek() {
            let best_indices = std::iter::from_fn(|| {
                heap.peek().filter(|&&(score, _)| score == best_score)?;
                heap.pop().map(|(_, index): (_, usize)| index)
            });
            let mut ties = Vec::from_iter(best_indices.map(|index| {
                let Candidate { in_class, group_occurrences, .. } = *candidates[index];
                let value = totals.compute_tie_breaker(in_class.occurrences, group_occurrences);
                (to_sort_key(value), candidates[index])
            }));
            ties.sort_unstable_by_key(|&(value, _)| Reverse(value));
            for (key, candidate) in
                ties.chunk_by(|a, b| a.0 == b.0).flat_map(|ties| self.sort_by_key(ties))
            {
                if !key.iter().any(|stem| used_stems.contains(stem)) && !self.is_excluded(&key) {
                    used_stems.extend(key.iter().filter(|&&stem| self.stems.is_content_stem(stem)));
                    selected.push(candidate);
                    if selected.len() == self.options.n_terms {
                        return selected;
                    }
                }
            }
        }
        selected
    }

    /// Returns the keys of tied candidates, best first. Of a word and a phrase that always occur
    /// together, that is the phrase. No comparison uses an id, since ids depend on the order of the
    /// documents.
    fn sort_by_key<'a>(&self, ties: &[(i64, &'a Candidate)]) -> Vec<(Vec<u32>, &'a Candidate)> {
        let mut keys = Vec::from_iter(ties.iter().map(|&(_, candidate)| {
            (self.shards[candidate.shard_index as usize].get_key(candidate.key_id), candidate)
        }));
        keys.sort_by_cached_key(|(key, _)| {
            (Reverse(key.len()), Vec::from_iter(key.iter().map(|&id| self.stems.get_stem_text(id))))
        });
        keys
    }

    fn is_excluded(&self, key: &[u32]) -> bool {
        if self.excluded_keys.is_empty() {
            return false;
        }
        let stems = key.strip_suffix(&[NEGATION]).unwrap_or(key);
        let negation = &key[stems.len()..];
        (1..=stems.len()).flat_map(|length| stems.windows(length)).any(|window| {
            self.excluded_keys.contains(window)
                || self.excluded_keys.contains(&[window, negation].concat())
        })
    }

    fn format_term(
        &self,
        class: usize,
        term: &Candidate,
        is_proper_noun: impl Fn(u32) -> bool,
    ) -> LabelTerm {
        let shard = &self.shards[term.shard_index as usize];
        let counts = shard.counts.get(class as u32).iter().copied();
        let counts =
            Vec::from_iter(counts.filter(|count| shard.get_key_id(count.form_id) == term.key_id));
        let form = choose_form(self.interner, self.stems, shard, is_proper_noun, &counts);
        let text = remove_inserted_spaces(&self.interner.tokenizer, &form);
        LabelTerm { text, form, documents: term.in_class.documents }
    }
}

/// Returns an integer that has the order of `f64::total_cmp`.
fn to_sort_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

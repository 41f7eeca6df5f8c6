//! One partition of the counts of forms.
//!
//! A term belongs to the shard of its first stem, so all forms of a key are in one shard. There are
//! more shards than threads, so that the tables of one fit the processor's cache.
//!
//! Forms are the nodes of a trie of tokens, and keys those of a trie of stems. A form that starts a
//! sentence with a capital letter has a root of its own, since it says nothing about how the word
//! is usually written.
//!
//! A batch is sorted by class, so its counts need no hash table: each form stores the offset of its
//! count in the current class's run. Each batch appends new runs, and the runs of one class are
//! merged whenever the counts have grown by half.

use topicterms_core::{Error, Executor};

use crate::counting::partition::PartitionedBatch;
use crate::labels::class_runs::ClassRuns;
use crate::labels::stems::{NEGATION, StemTable};
use crate::labels::trie::{Edge, ROOT, Trie};
use crate::token_id::TokenId;

pub const SHARD_COUNT: usize = 64;
const SENTENCE_START_ROOT: u32 = ROOT - 1;
/// The label of the trie's node for a key without stems, from which all other keys descend.
const NO_STEM: u32 = u32::MAX;
const EMPTY_KEY_ID: u32 = 0;

#[derive(Default)]
struct Form {
    /// Twice the id of the node that has the form's stems, plus one if the form has a negator.
    key_id: u32,
    /// The offset just after the form's latest count, or 0.
    count_end: u32,
}

#[derive(Clone, Copy)]
pub struct FormCount {
    pub form_id: u32,
    /// The number of documents in which this is the first form of its key.
    pub documents: u32,
    pub occurrences: u64,
}

pub struct LabelShard {
    pub counts: ClassRuns<FormCount>,
    /// The number of counts when their runs were last sorted.
    sorted_length: usize,
    forms: Trie<Form>,
    /// The last document in which each key occurred, without and with a negator.
    keys: Trie<[u32; 2]>,
    document_count: u32,
}

impl Default for LabelShard {
    fn default() -> Self {
        let mut keys = Trie::default();
        keys.insert(Edge { parent_id: ROOT, element: NO_STEM }, [0; 2]);
        let (counts, sorted_length, forms, document_count) = Default::default();
        Self { counts, sorted_length, forms, keys, document_count }
    }
}

impl LabelShard {
    pub fn add_batch(
        &mut self,
        executor: Executor,
        stems: &StemTable,
        batch: &PartitionedBatch,
        shard_index: usize,
    ) -> Result<(), Error> {
        let mut document_count = self.document_count;
        let mut form_id = ROOT;
        batch.for_each_token(
            executor,
            shard_index,
            &mut document_count,
            #[inline(always)]
            |token, class, document| {
                let parent_id = match token.is_first() {
                    true => get_root(token.starts_sentence()),
                    false => form_id,
                };
                form_id = self.intern_edge(stems, Edge { parent_id, element: token.index() });
                if token.can_end() {
                    let key_id = self.get_key_id(form_id);
                    let last_document = &mut self.keys[key_id / 2][key_id as usize % 2];
                    let documents = (std::mem::replace(last_document, document) != document).into();
                    self.add_count(class, FormCount { form_id, documents, occurrences: 1 });
                }
            },
        )?;
        self.document_count = document_count;
        self.limit_unsorted_counts();
        Ok(())
    }

    /// Returns the id of the form `tokens`, which must not be empty.
    pub fn intern_form(
        &mut self,
        stems: &StemTable,
        tokens: &[TokenId],
        starts_sentence: bool,
    ) -> u32 {
        tokens.iter().fold(get_root(starts_sentence), |parent_id, token| {
            self.intern_edge(stems, Edge { parent_id, element: token.index() })
        })
    }

    #[inline(always)]
    fn intern_edge(&mut self, stems: &StemTable, edge: Edge) -> u32 {
        self.forms.find(edge).unwrap_or_else(|| self.insert_form(stems, edge))
    }

    #[inline(never)]
    fn insert_form(&mut self, stems: &StemTable, edge: Edge) -> u32 {
        let has_parent = edge.parent_id < SENTENCE_START_ROOT;
        let parent_key_id = if has_parent { self.get_key_id(edge.parent_id) } else { EMPTY_KEY_ID };
        let mut node_id = parent_key_id / 2;
        for &stem_id in stems.get_stems(edge.element) {
            let key_edge = Edge { parent_id: node_id, element: stem_id };
            // `document_count` is the number of a document of an earlier batch.
            let insert = |keys: &mut Trie<_>| keys.insert(key_edge, [self.document_count; 2]);
            node_id = self.keys.find(key_edge).unwrap_or_else(|| insert(&mut self.keys));
        }
        let is_negated = parent_key_id % 2 == 1 || stems.get_info(edge.element).is_negator();
        self.forms.insert(edge, Form { key_id: 2 * node_id + u32::from(is_negated), count_end: 0 })
    }

    #[inline(always)]
    pub fn add_count(&mut self, class: u32, count: FormCount) {
        let run_start = self.counts.open_run(class);
        let count_end = &mut self.forms[count.form_id].count_end;
        if *count_end > run_start {
            let total = &mut self.counts.values[*count_end as usize - 1];
            total.documents = total.documents.saturating_add(count.documents);
            total.occurrences = total.occurrences.saturating_add(count.occurrences);
        } else {
            self.counts.values.push(count);
            *count_end = self.counts.values.len() as u32;
        }
    }

    /// Merges the runs of each class if the counts have grown by half since that was last done.
    pub fn limit_unsorted_counts(&mut self) {
        if 2 * self.counts.values.len() > 3 * self.sorted_length {
            if !self.counts.is_sorted() {
                self.sort_counts(Some);
            }
            self.sorted_length = self.counts.values.len();
        }
    }

    /// Sorts the runs by `get_new_class` of their classes, and merges those of one new class. A run
    /// is dropped if that returns `None`.
    pub fn sort_counts(&mut self, get_new_class: impl Fn(u32) -> Option<u32>) {
        let old_counts = std::mem::take(&mut self.counts);
        let renumber_run = |(class, counts)| Some((get_new_class(class)?, counts));
        let mut runs = Vec::from_iter(old_counts.iter().filter_map(renumber_run));
        runs.sort_by_key(|&(class, _)| class);
        self.forms.values_mut().for_each(|form| form.count_end = 0);
        self.counts.values.reserve(old_counts.values.len());
        for (class, counts) in runs {
            counts.iter().for_each(|&count| self.add_count(class, count));
        }
        self.sorted_length = self.counts.values.len();
    }

    pub fn form_count(&self) -> usize {
        self.forms.node_count()
    }

    /// Returns an upper bound on the key ids.
    pub fn key_count(&self) -> usize {
        2 * self.keys.node_count()
    }

    #[inline(always)]
    pub fn get_key_id(&self, form_id: u32) -> u32 {
        self.forms[form_id].key_id
    }

    /// Returns the stem ids of a key, followed by `NEGATION` if it is negated.
    pub fn get_key(&self, key_id: u32) -> Vec<u32> {
        let mut key = Vec::new();
        self.keys.write_sequence(key_id / 2, &mut key);
        key.remove(0); // This is `NO_STEM`.
        key.extend((key_id % 2 == 1).then_some(NEGATION));
        key
    }

    /// Returns the token of a one-token form that does not start a sentence.
    pub fn get_mid_sentence_token(&self, form_id: u32) -> Option<u32> {
        let edge = self.forms.get_edge(form_id);
        (edge.parent_id == ROOT).then_some(edge.element)
    }

    /// The inverse of `get_mid_sentence_token`.
    pub fn find_mid_sentence_form(&self, token_index: u32) -> Option<u32> {
        self.forms.find(Edge { parent_id: ROOT, element: token_index })
    }

    /// Writes the token indices of a form to `tokens`, and returns whether it starts a sentence.
    pub fn write_tokens(&self, form_id: u32, tokens: &mut Vec<u32>) -> bool {
        self.forms.write_sequence(form_id, tokens) == SENTENCE_START_ROOT
    }
}

#[inline(always)]
fn get_root(starts_sentence: bool) -> u32 {
    if starts_sentence { SENTENCE_START_ROOT } else { ROOT }
}

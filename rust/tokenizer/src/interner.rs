//! Assigns each distinct token an index, and classifies it once.

use topicterms_core::{Error, Executor};
use topicterms_vocabulary::Terms;

use crate::roles::{NO_ROLE, NUMBER_ROLE, Role, RoleIndex, RoleTable};
use crate::sharded_index::{ShardedIndex, TermQueue};
use crate::stop_words::StopWords;
use crate::text::normalizer::is_plain_letter;
use crate::text::tokenizer::{Tokenizer, has_letter};
use crate::token_id::TokenId;

/// Returns how many of `token_count` new tokens one parallel job classifies or stems.
pub fn choose_job_size(executor: Executor, token_count: usize) -> usize {
    token_count.div_ceil(8 * executor.thread_count).max(512)
}

pub struct TokenInterner {
    pub tokenizer: Tokenizer,
    pub role_table: RoleTable,
    pub stop_words: StopWords,
    tokens: ShardedIndex,
    /// For each token: its id, its role, and whether it has only upper-case letters, at least two.
    properties: (Vec<TokenId>, Vec<RoleIndex>, Vec<bool>),
}

impl TokenInterner {
    pub fn new(tokenizer: Tokenizer, stop_words: StopWords) -> Self {
        let role_table = RoleTable::new(&tokenizer);
        let role_words = Vec::from_iter(role_table.iter_words().map(str::to_owned));
        let (tokens, properties) = Default::default();
        let mut interner = Self { tokenizer, role_table, stop_words, tokens, properties };
        // Interning these first makes each one's token index equal to its role index.
        for word in &role_words {
            interner.intern(word);
        }
        interner
    }

    /// Returns the id of `token`, which keeps its spelling and is classified by its normalized form.
    pub fn intern(&mut self, token: &str) -> TokenId {
        let index = self.tokens.intern(token);
        if index as usize == self.token_count() {
            let properties = self.classify(index);
            self.properties.extend([properties]);
        }
        self.get_by_index(index)
    }

    /// Like `intern`, in parallel for every token of `queues`.
    pub fn intern_all(
        &mut self,
        executor: Executor,
        queues: &[TermQueue],
    ) -> Result<Vec<Vec<TokenId>>, Error> {
        let indices_by_queue = self.tokens.intern_all(executor, queues)?;
        let new_indices = self.token_count()..self.tokens.term_count();
        let job_size = choose_job_size(executor, new_indices.len());
        let jobs = executor.map_ranges(new_indices, job_size, |indices| {
            Ok(Vec::from_iter(indices.map(|index| self.classify(index as u32))))
        })?;
        jobs.into_iter().for_each(|properties| self.properties.extend(properties));
        executor.map_jobs(indices_by_queue.into_iter(), |indices| {
            Ok(indices.into_iter().map(|index| self.get_by_index(index)).collect())
        })
    }

    /// Returns the element of `properties` for the token at `index`.
    fn classify(&self, index: u32) -> (TokenId, RoleIndex, bool) {
        let token = self.tokens.get_text(index);
        let is_upper_case = token.chars().all(char::is_uppercase) && token.chars().nth(1).is_some();
        let has_word_lists = !self.stop_words.is_empty() || !self.tokenizer.languages().is_empty();
        if !has_word_lists && token.starts_with(is_plain_letter) {
            return (TokenId::content_word(index), NO_ROLE, is_upper_case);
        }
        let normalized = self.tokenizer.normalize(token);
        let is_stop_word = self.stop_words.contains(&self.tokenizer, &normalized);
        let role_index = match has_letter(&normalized) {
            true => self.role_table.find(&normalized),
            false if is_stop_word => NO_ROLE,
            false => NUMBER_ROLE,
        };
        let mut token_id = match is_stop_word {
            true => TokenId::stop_word(index),
            false => TokenId::content_word(index),
        };
        if self.role_table.get(role_index).needs_context() {
            token_id = token_id.with_context_needed();
        }
        (token_id, role_index, is_upper_case)
    }

    #[inline]
    pub fn is_upper_case(&self, token_id: TokenId) -> bool {
        let (_, _, upper_case_flags) = &self.properties;
        // A break reads the flag of the first token, a placeholder, which avoids a branch.
        let index = if token_id.is_break() { 0 } else { token_id.index() };
        upper_case_flags[index as usize]
    }

    pub fn get_role_index(&self, token_id: TokenId) -> RoleIndex {
        let (_, role_indices, _) = &self.properties;
        role_indices.get(token_id.index() as usize).copied().unwrap_or(NO_ROLE)
    }

    pub fn get_role(&self, token_id: TokenId) -> Role {
        self.role_table.get(self.get_role_index(token_id))
    }

    /// Returns the id of the word that has `role_index`.
    pub fn get_role_token(&self, role_index: RoleIndex) -> TokenId {
        self.get_by_index(role_index.into())
    }

    pub fn get_text(&self, token_id: TokenId) -> &str {
        self.tokens.get_text(token_id.index())
    }

    pub fn get_by_index(&self, index: u32) -> TokenId {
        let (token_ids, _, _) = &self.properties;
        token_ids[index as usize]
    }

    /// Returns the index of `token`, if it has been interned.
    pub fn find(&self, token: &str) -> Option<u32> {
        self.tokens.find(token)
    }

    pub fn token_count(&self) -> usize {
        let (token_ids, _, _) = &self.properties;
        token_ids.len()
    }

    pub fn to_terms(&self) -> Terms {
        self.tokens.to_terms()
    }
}

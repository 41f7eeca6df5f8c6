//! A global allocator that requests huge pages from Linux for large allocations, as NumPy does.
//!
//! The first access to each 4 KiB page causes a page fault, and those faults cost more than the
//! computation for each term. Without huge pages, ranking every term of a large model takes more
//! than twice as long.

use std::alloc::{GlobalAlloc, Layout, System};

const MIN_ADVISED_BYTES: usize = 4 << 20;
const PAGE_BYTES: usize = 4096;

struct HugePageAllocator;

#[global_allocator]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

/// Requests huge pages for the allocation if `size` ≥ `MIN_ADVISED_BYTES`, and returns `pointer`.
fn advise_huge_pages(pointer: *mut u8, size: usize) -> *mut u8 {
    if size >= MIN_ADVISED_BYTES && !pointer.is_null() {
        let page_offset = pointer.align_offset(PAGE_BYTES);
        // SAFETY: the range is within the allocation. `MADV_HUGEPAGE` does not modify its contents,
        // and a failure is harmless.
        unsafe {
            libc::madvise(pointer.add(page_offset).cast(), size - page_offset, libc::MADV_HUGEPAGE)
        };
    }
    pointer
}

// SAFETY: every method forwards its arguments unchanged to the system allocator.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise_huge_pages(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

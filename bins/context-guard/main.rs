fn main() {
    handoff_shared::runner::run_hook(&handoff_shared::programs::CONTEXT_GUARD);
}

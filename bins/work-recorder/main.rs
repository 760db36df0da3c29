fn main() {
    handoff_shared::runner::run_hook(&handoff_shared::programs::WORK_RECORDER);
}

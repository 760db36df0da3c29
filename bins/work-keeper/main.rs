fn main() {
    handoff_shared::run_hook(&handoff_shared::programs::WORK_KEEPER);
}

fn main() {
    handoff_shared::run_hook(&handoff_shared::programs::WRAP_UP_DETECTOR);
}

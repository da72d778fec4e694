//! The kit's own checks: that they pass on what is right, and fail on what is wrong.

mod broken_stores;
mod broken_transports;
mod chaos;
mod crashes;
mod golden;
mod peers;
mod redaction;
mod sample_bot;

mod memory_store {
    botmesh_testing::store_conformance!((botmesh_core::MemoryStore::new(), ()));
}

mod memory_kv {
    use botmesh_spi::store::KvStore;
    use botmesh_testing::MemoryKv;

    botmesh_testing::store_conformance!((KvStore::open(MemoryKv::new()).await.unwrap(), ()));
}

mod memory_coordinator {
    botmesh_testing::coordinator_conformance!((botmesh_testing::MemoryCoordinator::new(), ()));
}

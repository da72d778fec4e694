//! A transport for botmesh.

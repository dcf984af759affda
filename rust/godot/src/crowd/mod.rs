//! CrowdMultiMesh and CrowdMultiMesh2D.

// Times DetourCrowd on a scene that peers_bench.gd writes. docs/benchmarks/crowd.md says how to
// build it.
//
// The scene file holds the side of a square grid, one 0 or 1 for each cell, the target, the number
// of agents and their positions. The program prints its milliseconds for a tick and the mean pace.

#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

namespace {

constexpr float RADIUS = 0.5f, HEIGHT = 1.8f, SPEED = 3.0f, TICK = 1.0f / 60.0f;
// Two voxels for each cell let the mesh keep exactly one radius from the walls.
constexpr int VOXELS_PER_CELL = 2;
constexpr int FIRST_TIMED_TICK = 600, TICKS = 900;

void require(bool holds, const char *what) {
  if (!holds) {
    std::cerr << "Could not " << what << ".\n";
    std::exit(1);
  }
}

void build_mesh(int side, const std::vector<int> &solids, dtNavMesh &result) {
  rcContext context(false);
  const int voxels = side * VOXELS_PER_CELL;
  const float size = 1.0f / VOXELS_PER_CELL;
  const float low[3] = {0, -size, 0}, high[3] = {float(side), 10, float(side)};
  rcHeightfield field;
  require(rcCreateHeightfield(&context, field, voxels, voxels, low, high, size, size), "make voxels");
  for (int z = 0; z < voxels; z++) {
    for (int x = 0; x < voxels; x++) {
      if (!solids[z / VOXELS_PER_CELL * side + x / VOXELS_PER_CELL]) {
        rcAddSpan(&context, field, x, z, 0, 1, RC_WALKABLE_AREA, 0);
      }
    }
  }
  rcCompactHeightfield compact;
  rcContourSet contours;
  rcPolyMesh mesh;
  require(rcBuildCompactHeightfield(&context, 4, 1, field, compact) &&
              rcErodeWalkableArea(&context, 1, compact) && rcBuildDistanceField(&context, compact) &&
              rcBuildRegions(&context, compact, 0, 64, 400) &&
              rcBuildContours(&context, compact, 1.3f, 24, contours) &&
              rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, mesh),
          "bake the mesh");
  std::fill_n(mesh.flags, mesh.npolys, 1);

  dtNavMeshCreateParams params{};
  params.verts = mesh.verts;
  params.vertCount = mesh.nverts;
  params.polys = mesh.polys;
  params.polyAreas = mesh.areas;
  params.polyFlags = mesh.flags;
  params.polyCount = mesh.npolys;
  params.nvp = mesh.nvp;
  params.walkableHeight = HEIGHT;
  params.walkableRadius = RADIUS;
  params.walkableClimb = params.cs = params.ch = size;
  params.buildBvTree = true;
  rcVcopy(params.bmin, mesh.bmin);
  rcVcopy(params.bmax, mesh.bmax);
  unsigned char *data = nullptr;
  int bytes = 0;
  require(dtCreateNavMeshData(&params, &data, &bytes) &&
              dtStatusSucceed(result.init(data, bytes, DT_TILE_FREE_DATA)),
          "load the mesh");
}

} // namespace

int main(int argc, char **argv) {
  require(argc == 2, "find a scene file among the arguments");
  std::ifstream file(argv[1]);
  int side = 0, count = 0;
  float target[3] = {};
  file >> side;
  std::vector<int> solids(side * side);
  for (int &solid : solids) {
    file >> solid;
  }
  file >> target[0] >> target[2] >> count;
  require(file.good(), "read the scene");

  dtNavMesh mesh;
  build_mesh(side, solids, mesh);
  dtCrowd crowd;
  require(crowd.init(count, RADIUS, &mesh), "make the crowd");
  dtPolyRef polygon = 0;
  const float reach[3] = {4, 4, 4};
  float goal[3];
  crowd.getNavMeshQuery()->findNearestPoly(target, reach, crowd.getFilter(0), &polygon, goal);
  require(polygon != 0, "place the target");

  // Velocity sampling is left off, which is DetourCrowd's fastest way to keep agents apart.
  dtCrowdAgentParams params{};
  params.radius = RADIUS;
  params.height = HEIGHT;
  params.maxSpeed = SPEED;
  params.maxAcceleration = 8;
  params.collisionQueryRange = 4 * RADIUS;
  params.pathOptimizationRange = 30 * RADIUS;
  params.updateFlags = DT_CROWD_ANTICIPATE_TURNS;
  for (float position[3] = {}; file >> position[0] >> position[2];) {
    crowd.requestMoveTarget(crowd.addAgent(position, &params), polygon, goal);
  }

  std::chrono::duration<double, std::milli> time{};
  for (int tick = 0; tick < TICKS; tick++) {
    const auto start = std::chrono::steady_clock::now();
    crowd.update(TICK, nullptr);
    if (tick >= FIRST_TIMED_TICK) {
      time += std::chrono::steady_clock::now() - start;
    }
  }
  // An agent's own velocity leaves out the pushes of others, so its movement is measured.
  std::vector<std::array<float, 2>> before;
  for (int index = 0; index < count; index++) {
    const float *from = crowd.getAgent(index)->npos;
    before.push_back({from[0], from[2]});
  }
  crowd.update(TICK, nullptr);
  double pace = 0;
  for (int index = 0; index < count; index++) {
    const float *to = crowd.getAgent(index)->npos;
    pace += std::hypot(to[0] - before[index][0], to[2] - before[index][1]) / (SPEED * TICK) / count;
  }
  std::cout << time.count() / (TICKS - FIRST_TIMED_TICK) << ' ' << pace << '\n';
}

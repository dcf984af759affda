class_name RooftopHorde
extends CrowdMultiMesh
## Lurkers wait in the building, and the rest come from the streets. Every player runs this script,
## and only the host's calls count.

enum Kind { WALKER, RUNNER, LURKER }

const FIELD: AABB = AABB(Vector3(-39.0, -1.0, -39.0), Vector3(78.0, 50.0, 78.0))
const LURKERS_PER_ROOM: int = 35
const LURKERS_PER_BALCONY: int = 8
## A batch has this many walkers and runners. Spawning one batch per tick avoids a slow frame.
const BATCH: Array[int] = [9, 1]
const MIN_DISTANCE: float = 18.0

## The horde is refilled to this size.
var wanted_count: int = 0

var _batches: int = 0


func _ready() -> void:
	seed = randi()


func _physics_process(_delta: float) -> void:
	if get_count() < wanted_count:
		_batches += 1
		var strip: AABB = AABB(Vector3(-38.0, 0.0, 33.0), Vector3(76.0, 0.0, 5.0))
		strip = Transform3D(Basis(Vector3.UP, _batches * PI / 2.0)) * strip
		for kind: int in BATCH.size():
			spawn_in_area(BATCH[kind], strip, MIN_DISTANCE, kind)


func place_lurkers() -> void:
	for storey: int in RooftopBuilding.ROOF:
		var height: float = storey * RooftopBuilding.STOREY_HEIGHT
		for x: float in [-6.0, 6.0]:
			for index: int in LURKERS_PER_ROOM:
				spawn(
					Vector3(x + randf_range(-4.0, 4.0), height, randf_range(-3.0, 6.0)), Kind.LURKER
				)
			for index: int in LURKERS_PER_BALCONY * mini(storey, 1):
				spawn(
					Vector3(x + randf_range(-2.2, 2.2), height, randf_range(8.6, 9.8)), Kind.LURKER
				)


func wipe_out() -> void:
	wanted_count = 0
	damage_radius(Vector3.ZERO, FIELD.size.length(), kinds[Kind.LURKER].health, true)

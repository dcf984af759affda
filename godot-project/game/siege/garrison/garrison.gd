class_name Garrison
extends CrowdMultiMesh
## These three squads of riflemen attack the horde by themselves, because it is on another team.

const SQUAD_SIZE: int = 10
const FILES: int = 5
const SPACING: float = 1.1
const COLORS: Array[Color] = [Color(0.4, 0.8, 1.0), Color(1.0, 0.85, 0.35), Color(1.0, 0.6, 0.85)]
const MUZZLE: Vector3 = Vector3(0.0, 1.4, 0.0)

@export var ground: NavGrid
@export var horde: CrowdMultiMesh
@export var tracers: Tracers
## Each flag shows where its squad has been sent.
@export var flags: Array[Node3D]

var squads: Array[PackedInt64Array] = []


func _ready() -> void:
	agents_attacked.connect(_on_agents_attacked)
	for squad: int in flags.size():
		var cloth: MeshInstance3D = flags[squad].get_node(^"Cloth")
		(cloth.material_override as StandardMaterial3D).albedo_color = COLORS[squad]
		(flags[squad].get_node(^"Number") as Label3D).text = str(squad + 1)


func muster() -> void:
	for squad: int in flags.size():
		squads.append(
			spawn_in_area(SQUAD_SIZE, AABB(flags[squad].position, Vector3.ZERO).grow(2.0))
		)
		set_agents_tint(squads[squad], COLORS[squad])
		send(squad, flags[squad].position)


## The squad forms ranks that face away from the middle of the fort.
func send(squad: int, to: Vector3) -> void:
	var facing: Vector3 = Vector3.BACK.rotated(Vector3.UP, snappedf(atan2(to.x, to.z), PI / 2.0))
	var slots: PackedVector3Array = []
	for index: int in SQUAD_SIZE:
		var across: Vector3 = facing.cross(Vector3.UP) * (index % FILES - (FILES - 1) / 2.0)
		var slot: Vector3 = to + (across - facing * floorf(float(index) / FILES)) * SPACING
		# A slot beyond the edge of a wall would be down on the ground.
		var height: float = ground.get_height(ground.world_to_cell_3d(slot))
		slots.append(slot if absf(height - to.y) < SPACING else to)
	order_formation(squads[squad], slots, facing)
	flags[squad].position = to


func count_living(squad: int) -> int:
	return Array(squads[squad]).filter(is_alive).size()


func _on_agents_attacked(_victim: Node, ids: PackedInt64Array) -> void:
	for id: int in ids:
		var from: Vector3 = get_agent_position(id)
		var enemy: int = horde.get_nearest(from, kinds[0].attack_range + 2.0)
		if enemy != -1:
			tracers.add(from + MUZZLE, horde.get_agent_position(enemy) + MUZZLE)

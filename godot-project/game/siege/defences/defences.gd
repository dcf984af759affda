class_name Defences
extends Node3D
## Manages the gates and barricades, which are its children, and the timber that they cost.

signal built
signal refused(cause: String)
signal fell(barrier: Barrier)

const BARRICADE: PackedScene = preload("barricade.tscn")
const BARRICADE_WIDTH: int = 5
const REACH: float = 24.0
const MOST_TIMBER: float = 8.0
const SECONDS_PER_TIMBER: float = 4.0
## Building within this many metres of a gate repairs the gate instead.
const GATE_RADIUS: float = 4.0
const HEALTH_PER_TIMBER: float = 60.0
const DAMAGE_PER_BLOW: float = 3.0
## The ground under a barricade may rise or fall by at most this many metres.
const UNEVENNESS: float = 0.7
const BOSS_REACH: float = 4.5
const BOSS_DAMAGE_PER_SECOND: float = 60.0

@export var grid: NavGrid
@export var horde: SiegeHorde
@export var gates: Array[Barrier]

var timber: float = MOST_TIMBER


func _ready() -> void:
	horde.cells_attacked.connect(_on_cells_attacked)


func _physics_process(delta: float) -> void:
	timber = minf(timber + delta / SECONDS_PER_TIMBER, MOST_TIMBER)
	if horde.is_alive(horde.boss):
		for barrier: Barrier in get_children():
			if barrier.position.distance_to(horde.get_agent_position(horde.boss)) < BOSS_REACH:
				_damage_barrier(barrier, BOSS_DAMAGE_PER_SECOND * delta)


func close_gates() -> void:
	for gate: Barrier in gates:
		gate.mend(grid, gate.full_health)


## Repairs the gate near [param at], or else builds a barricade there that faces the builder.
func build(builder: Vector3, at: Vector3) -> void:
	var problem: String = find_problem(builder, at)
	if problem:
		refused.emit(problem)
		return
	var barrier: Barrier = find_gate(at)
	if not barrier:
		barrier = BARRICADE.instantiate()
		barrier.width = BARRICADE_WIDTH
		barrier.transform = get_placement(builder, at)
		add_child(barrier)
	barrier.mend(grid, HEALTH_PER_TIMBER if barrier in gates else barrier.full_health)
	timber -= 1.0
	built.emit()


## Returns why [method build] would fail, or "" if it would not.
func find_problem(builder: Vector3, at: Vector3) -> String:
	var gate: Barrier = find_gate(at)
	if timber < 1.0:
		return "You have no timber left."
	if builder.distance_to(at) > REACH:
		return "That is too far away."
	if gate:
		return "" if gate.health < gate.full_health else "That gate needs no repair."
	var placement: Transform3D = get_placement(builder, at)
	for cell: Vector2i in Barrier.find_cells(grid, placement, BARRICADE_WIDTH):
		if not _can_build_on(cell, placement.origin.y):
			return "A barricade needs free and level ground."
	return ""


## Returns the gate that building at a place would repair, or null.
func find_gate(at: Vector3) -> Barrier:
	for gate: Barrier in gates:
		if (gate.position - at).slide(Vector3.UP).length() < GATE_RADIUS:
			return gate
	return null


func get_placement(builder: Vector3, at: Vector3) -> Transform3D:
	var turn: float = snappedf(atan2(at.x - builder.x, at.z - builder.z), PI / 2.0)
	return Transform3D(Basis(Vector3.UP, turn), grid.cell_to_world_3d(grid.world_to_cell_3d(at)))


## Returns the transform and the health of each barrier. The grid saves their cells.
func save_barriers() -> Array:
	return get_children().map(func(it: Barrier) -> Array: return [it.transform, it.health])


## Returns whether a value from a file has the format of [method save_barriers].
func can_load_barriers(saved: Variant) -> bool:
	var is_barrier: Callable = func(it: Variant) -> bool:
		return it is Array and it.size() == 2 and it[0] is Transform3D and it[1] is float
	return saved is Array and saved.size() >= gates.size() and saved.all(is_barrier)


## Restores the barriers. Call it on a level that has just started, before its grid is loaded.
func load_barriers(saved: Array) -> void:
	for index: int in saved.size():
		if index >= gates.size():
			add_child(BARRICADE.instantiate())
		var barrier: Barrier = get_child(index)
		barrier.transform = saved[index][0]
		barrier.health = saved[index][1]
		if barrier not in gates:
			barrier.remember_ground(grid)
		barrier.reset_physics_interpolation()


## The cells of a fallen gate are kept free, so that it can be repaired.
func _can_build_on(cell: Vector2i, height: float) -> bool:
	for gate: Barrier in gates:
		if cell in gate.get_cells(grid):
			return false
	return not grid.is_solid(cell) and absf(grid.get_height(cell) - height) <= UNEVENNESS


func _damage_barrier(barrier: Barrier, amount: float) -> void:
	if barrier.strike(grid, amount):
		fell.emit(barrier)
		if barrier not in gates:
			remove_child(barrier)
			barrier.queue_free()


func _on_cells_attacked(cells: Array[Vector2i], attack_counts: PackedInt32Array) -> void:
	for barrier: Barrier in get_children():
		for cell: Vector2i in barrier.get_cells(grid):
			if cell in cells:
				_damage_barrier(barrier, attack_counts[cells.find(cell)] * DAMAGE_PER_BLOW)

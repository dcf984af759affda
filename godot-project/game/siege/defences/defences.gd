class_name Defences
extends Node3D
## Manages the gates and barricades, which are its children, and the timber that they cost.

signal built
signal fell(barrier: Barrier)

const BARRICADE: PackedScene = preload("barricade.tscn")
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
	if timber >= 1.0 and builder.distance_to(at) <= REACH and _try_to_build(at, at - builder):
		timber -= 1.0
		built.emit()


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


func _try_to_build(at: Vector3, away: Vector3) -> bool:
	for gate: Barrier in gates:
		if (gate.position - at).slide(Vector3.UP).length() < GATE_RADIUS:
			var is_damaged: bool = gate.health < gate.full_health
			gate.mend(grid, HEALTH_PER_TIMBER)
			return is_damaged
	var barricade: Barrier = BARRICADE.instantiate()
	barricade.position = grid.cell_to_world_3d(grid.world_to_cell_3d(at))
	barricade.rotation.y = snappedf(atan2(away.x, away.z), PI / 2.0)
	for cell: Vector2i in barricade.get_cells(grid):
		if not _can_build_on(cell, barricade.position.y):
			barricade.free()
			return false
	add_child(barricade)
	barricade.mend(grid, barricade.full_health)
	return true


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

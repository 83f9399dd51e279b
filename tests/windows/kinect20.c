/* A stand-in for Microsoft's Kinect20.dll: the body interfaces only, with counted references.
 *
 * It maps the file that KINECT_STAND_IN names, through which a test plugs it in, gives it a
 * movement, injects faults and reads its counters. conftest.py holds the same structure.
 */
#include <stdint.h>
#include <stdlib.h>
#include <windows.h>

enum { SLOTS = 6, JOINTS = 25, METHODS = 24, UNKNOWN = 3, TICKS_PER_FRAME = 333333 };

static volatile struct {
    int32_t plugged, open_fails, joints_fail;
    int32_t polls_per_frame; /* 0: 30 frames a second by the clock */
    int32_t last_frame;      /* the sensor freezes after it */
    int32_t slots;           /* a bit for each slot that holds a person */
    int32_t frames_per_id, poses;
    float floor[4];
    int32_t frame, opens, live, misuses;
    float joints[][JOINTS][4]; /* x, y, z, tracking state */
} *control;

typedef struct { void **methods; int references, frame, slot; } Object;
typedef struct { int32_t type; float x, y, z; int32_t state; } Joint;

static void *sensor[METHODS], *source[METHODS], *reader[METHODS], *frame[METHODS], *body[METHODS];
static int frames_held, first_frame, polls;
static LONGLONG due;

/* Objects are never freed, so that a use after the last release can be counted. */
static Object *make(void **methods, int index, int slot) {
    Object *object = malloc(sizeof *object);
    *object = (Object){methods, 1, index, slot};
    control->live++;
    frames_held += methods == frame;
    return object;
}

static HRESULT used(Object *self) {
    control->misuses += self->references <= 0;
    return S_OK;
}

static HRESULT refuse(void) { control->misuses++; return E_NOTIMPL; }
static HRESULT query(Object *self, void *iid, void **out) { *out = NULL; return E_NOINTERFACE; }
static ULONG add_reference(Object *self) { used(self); return ++self->references; }

static ULONG release(Object *self) {
    used(self);
    if (--self->references == 0) {
        control->live--;
        frames_held -= self->methods == frame;
    }
    return self->references;
}

static HRESULT open_sensor(Object *self) {
    control->opens++;
    first_frame = control->frame; /* the sensor's clock starts again */
    return control->open_fails ? E_FAIL : used(self);
}

static HRESULT is_available(Object *self, BOOLEAN *out) { *out = control->plugged; return used(self); }
static HRESULT get_source(Object *self, Object **out) { *out = make(source, 0, 0); return used(self); }
static HRESULT open_reader(Object *self, Object **out) { *out = make(reader, 0, 0); return used(self); }

static BOOL is_due(void) {
    LARGE_INTEGER now, second;
    if (control->polls_per_frame) return ++polls % control->polls_per_frame == 0;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&second);
    if (now.QuadPart < due) return FALSE;
    if (now.QuadPart > due + second.QuadPart) due = now.QuadPart;
    due += second.QuadPart / 30;
    return TRUE;
}

static HRESULT acquire(Object *self, Object **out) {
    used(self);
    if (!control->plugged || frames_held || control->frame >= control->last_frame || !is_due())
        return E_PENDING;
    *out = make(frame, control->frame++, 0);
    return S_OK;
}

static HRESULT get_bodies(Object *self, UINT capacity, Object **out) {
    if (capacity != SLOTS) return refuse();
    for (int slot = 0; slot < SLOTS; slot++) out[slot] = make(body, self->frame, slot);
    return used(self);
}

static HRESULT get_floor(Object *self, float *out) {
    for (int axis = 0; axis < 4; axis++) out[axis] = control->floor[axis];
    return used(self);
}

static HRESULT get_time(Object *self, int64_t *out) {
    *out = (int64_t)(self->frame - first_frame + 1) * TICKS_PER_FRAME;
    return used(self);
}

static HRESULT get_joints(Object *self, UINT capacity, Joint *out) {
    if (capacity != JOINTS) return refuse();
    if (control->joints_fail) return E_FAIL;
    for (int joint = 0; joint < JOINTS; joint++) {
        volatile float *given = control->joints[self->frame % control->poses][joint];
        out[joint] = (Joint){joint, given[0], given[1], given[2], (int32_t)given[3]};
    }
    return used(self);
}

static HRESULT get_id(Object *self, uint64_t *out) {
    *out = 72057594037928001ULL + self->slot + SLOTS * (self->frame / control->frames_per_id);
    return used(self);
}

static HRESULT is_tracked(Object *self, BOOLEAN *out) {
    *out = control->slots >> self->slot & 1;
    return used(self);
}

static void start(void) {
    void **tables[] = {sensor, source, reader, frame, body};
    HANDLE file = CreateFileA(getenv("KINECT_STAND_IN"), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    control = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
    for (size_t table = 0; table < ARRAYSIZE(tables); table++) {
        for (int method = UNKNOWN; method < METHODS; method++) tables[table][method] = refuse;
        tables[table][0] = query;
        tables[table][1] = add_reference;
        tables[table][2] = release;
    }
    sensor[UNKNOWN + 3] = open_sensor;
    sensor[UNKNOWN + 4] = used; /* Close */
    sensor[UNKNOWN + 6] = is_available;
    sensor[UNKNOWN + 9] = get_source;
    source[UNKNOWN + 5] = open_reader;
    reader[UNKNOWN + 3] = acquire;
    frame[UNKNOWN + 0] = get_bodies;
    frame[UNKNOWN + 1] = get_floor;
    frame[UNKNOWN + 2] = get_time;
    body[UNKNOWN + 0] = get_joints;
    body[UNKNOWN + 11] = get_id;
    body[UNKNOWN + 12] = is_tracked;
}

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) {
    if (!control) start();
    *out = make(sensor, 0, 0);
    return S_OK;
}

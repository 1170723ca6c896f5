// WGSL's types and built-ins in CUDA C++. Functions carry naga's names for them.

#define INLINE __forceinline__
#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < count; index++)

using f32 = float;
using i32 = int;
using u32 = unsigned;

// A vec3 takes 12 bytes, as in WGSL. Structs and arrays align it to 16.
template <class T, int N> struct alignas(N == 3 ? sizeof(T) : sizeof(T) * N) vec {
    T parts[N];
    INLINE T& operator[](u32 i) { return parts[i]; }
    INLINE const T& operator[](u32 i) const { return parts[i]; }
    INLINE void append(int& at, T part) { parts[at++] = part; }
    template <int M> INLINE void append(int& at, vec<T, M> part) { EACH(i, M) parts[at++] = part[i]; }
    template <class... Parts> static INLINE vec of(Parts... part) {
        vec result;
        int at = 0;
        (result.append(at, part), ...);
        return result;
    }
};

template <class T> struct alignas(sizeof(T) * 4) padded : vec<T, 3> {
    INLINE padded& operator=(vec<T, 3> value) { return vec<T, 3>::operator=(value), *this; }
};
template <class T> struct item_of { using type = T; };
template <class T> struct item_of<vec<T, 3>> { using type = padded<T>; };
template <class T> using item = typename item_of<T>::type;

template <class T, int N> struct array {
    item<T> items[N];
    INLINE T& operator[](u32 i) { return items[i]; }
    INLINE const T& operator[](u32 i) const { return items[i]; }
    template <class... Items> static INLINE array of(Items... value) { return {{item<T>{value}...}}; }
};

template <int C, int R> struct mat {
    array<vec<f32, R>, C> columns;
    INLINE vec<f32, R>& operator[](u32 i) { return columns[i]; }
    INLINE const vec<f32, R>& operator[](u32 i) const { return columns[i]; }
    template <class... Columns> static INLINE mat of(Columns... column) { return {array<vec<f32, R>, C>::of(column...)}; }
};

namespace wgsl {

// Lifting scalar functions to vectors. A scalar argument goes to every component.

template <class T> constexpr int width = 0;
template <class T, int N> constexpr int width<vec<T, N>> = N;
template <class T> INLINE T part(T scalar, int) { return scalar; }
template <class T, int N> INLINE T part(vec<T, N> vector, int i) { return vector[i]; }

template <class F, class... A> INLINE auto lift(F function, A... argument) {
    constexpr int N = (width<A> | ...);
    if constexpr (N == 0) {
        return function(argument...);
    } else {
        vec<decltype(function(part(argument, 0)...)), N> result;
        EACH(i, N) result[i] = function(part(argument, i)...);
        return result;
    }
}

#define LIFT1(name, ...) template <class A> INLINE auto name(A x) { \
    return lift([](auto a) { using T = decltype(a); return __VA_ARGS__; }, x); }
#define LIFT2(name, ...) template <class A, class B> INLINE auto name(A x, B y) { \
    return lift([](auto a, auto b) { using T = decltype(a); return __VA_ARGS__; }, x, y); }
#define LIFT3(name, ...) template <class A, class B, class C> INLINE auto name(A x, B y, C z) { \
    return lift([](auto a, auto b, auto c) { using T = decltype(a); return __VA_ARGS__; }, x, y, z); }

// Construction and conversion

template <int N, class T> INLINE vec<T, N> Splat(T value) {
    vec<T, N> result;
    EACH(i, N) result[i] = value;
    return result;
}
template <int... I, class T, int N> INLINE vec<T, sizeof...(I)> Swizzle(vec<T, N> v) { return {v[I]...}; }
template <class To, class A> INLINE auto Convert(A x) { return lift([](auto a) { return To(a); }, x); }
template <class To, class A> INLINE To Bitcast(A x) {
    To result;
    memcpy(&result, &x, sizeof(To));
    return result;
}

// Operators. Signed arithmetic wraps, shifts take five bits, and dividing an integer by zero is defined.

template <class T> INLINE T wrapping(T a) { return a; }
INLINE u32 wrapping(i32 a) { return a; }
INLINE f32 divisor(f32, f32 b) { return b; }
INLINE u32 divisor(u32, u32 b) { return b == 0 ? 1 : b; }
INLINE i32 divisor(i32 a, i32 b) { return b == 0 || (b == -1 && a == i32(0x80000000)) ? 1 : b; }
INLINE f32 modulo(f32 a, f32 b) { return a - b * truncf(a / b); }
template <class T> INLINE T modulo(T a, T b) { return a % divisor(a, b); }

LIFT1(Negate, T(-wrapping(a)))
LIFT1(LogicalNot, !a)
LIFT1(BitwiseNot, ~a)
LIFT2(Add, T(wrapping(a) + wrapping(b)))
LIFT2(Subtract, T(wrapping(a) - wrapping(b)))
LIFT2(Multiply, T(wrapping(a) * wrapping(b)))
LIFT2(Divide, a / divisor(a, b))
LIFT2(Modulo, modulo(a, b))
LIFT2(Equal, a == b)
LIFT2(NotEqual, a != b)
LIFT2(Less, a < b)
LIFT2(LessEqual, a <= b)
LIFT2(Greater, a > b)
LIFT2(GreaterEqual, a >= b)
LIFT2(And, T(a & b))
LIFT2(InclusiveOr, T(a | b))
LIFT2(ExclusiveOr, T(a ^ b))
LIFT2(LogicalAnd, a && b)
LIFT2(LogicalOr, a || b)
LIFT2(ShiftLeft, T(wrapping(a) << (b & 31)))
LIFT2(ShiftRight, a >> (b & 31))

template <class T> INLINE T Select(T reject, T accept, bool condition) { return condition ? accept : reject; }
template <class T, int N> INLINE T Select(T reject, T accept, vec<bool, N> condition) {
    return lift([](auto a, auto b, bool c) { return c ? b : a; }, reject, accept, condition);
}
INLINE bool All(bool value) { return value; }
INLINE bool Any(bool value) { return value; }
template <int N> INLINE bool Any(vec<bool, N> v) {
    bool found = false;
    EACH(i, N) found |= v[i];
    return found;
}
template <int N> INLINE bool All(vec<bool, N> v) { return !Any(LogicalNot(v)); }

// Numbers

INLINE u32 absolute(u32 a) { return a; }
INLINE i32 absolute(i32 a) { return abs(a); }
INLINE f32 absolute(f32 a) { return fabsf(a); }

LIFT1(Abs, absolute(a))
LIFT1(Sign, T((a > 0) - (a < 0)))
LIFT2(Min, min(a, b))
LIFT2(Max, max(a, b))
LIFT3(Clamp, min(max(a, b), c))
LIFT1(Saturate, __saturatef(a))
LIFT1(Ceil, ceilf(a))
LIFT1(Floor, floorf(a))
LIFT1(Round, rintf(a))
LIFT1(Trunc, truncf(a))
LIFT1(Fract, a - floorf(a))
LIFT1(Sqrt, sqrtf(a))
LIFT1(InverseSqrt, rsqrtf(a))
LIFT1(Exp, expf(a))
LIFT1(Exp2, exp2f(a))
LIFT1(Log, logf(a))
LIFT1(Log2, log2f(a))
LIFT2(Pow, powf(a, b))
LIFT2(Ldexp, ldexpf(a, b))
LIFT1(Sin, sinf(a))
LIFT1(Cos, cosf(a))
LIFT1(Tan, tanf(a))
LIFT1(Asin, asinf(a))
LIFT1(Acos, acosf(a))
LIFT1(Atan, atanf(a))
LIFT2(Atan2, atan2f(a, b))
LIFT1(Sinh, sinhf(a))
LIFT1(Cosh, coshf(a))
LIFT1(Tanh, tanhf(a))
LIFT1(Radians, a * 0.017453292f)
LIFT1(Degrees, a * 57.29578f)
LIFT3(Fma, fmaf(a, b, c))
LIFT3(Mix, a * (1 - c) + b * c)
LIFT2(Step, f32(a <= b))
INLINE f32 hermite(f32 t) { return t * t * (3 - 2 * t); }
LIFT3(SmoothStep, hermite(__saturatef((c - a) / (b - a))))

// Bits

LIFT1(CountOneBits, T(__popc(a)))
LIFT1(CountLeadingZeros, T(__clz(a)))
LIFT1(CountTrailingZeros, T(__clz(__brev(a))))
LIFT1(ReverseBits, T(__brev(a)))
LIFT1(FirstTrailingBit, T(__ffs(a) - 1))
LIFT1(FirstLeadingBit, T(31 - __clz(a < 0 ? ~a : a)))

// Geometry

INLINE u32 Pack2x16float(vec<f32, 2> v) {
    u32 packed;
    asm("{ .reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
        : "=r"(packed) : "f"(v[0]), "f"(v[1]));
    return packed;
}
INLINE vec<f32, 2> Unpack2x16float(u32 packed) {
    f32 x, y;
    asm("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
        : "=f"(x), "=f"(y) : "r"(packed));
    return {x, y};
}

template <class T, int N> INLINE T Dot(vec<T, N> a, vec<T, N> b) {
    T sum = Multiply(a[0], b[0]);
    EACH(i, N - 1) sum = Add(sum, Multiply(a[i + 1], b[i + 1]));
    return sum;
}
INLINE vec<f32, 3> Cross(vec<f32, 3> a, vec<f32, 3> b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
INLINE f32 Length(f32 a) { return fabsf(a); }
template <int N> INLINE f32 Length(vec<f32, N> a) { return sqrtf(Dot(a, a)); }
template <class V> INLINE f32 Distance(V a, V b) { return Length(Subtract(a, b)); }
template <class V> INLINE V Normalize(V a) { return Multiply(a, rsqrtf(Dot(a, a))); }
template <class V> INLINE V Reflect(V a, V normal) { return Subtract(a, Multiply(normal, 2 * Dot(a, normal))); }

// Matrices

#define COLUMNS(C, R, ...) { mat<C, R> result; EACH(c, C) result[c] = __VA_ARGS__; return result; }
template <int C, int R> INLINE auto Add(mat<C, R> a, mat<C, R> b) COLUMNS(C, R, Add(a[c], b[c]))
template <int C, int R> INLINE auto Subtract(mat<C, R> a, mat<C, R> b) COLUMNS(C, R, Subtract(a[c], b[c]))
template <int C, int R> INLINE auto Multiply(mat<C, R> a, f32 b) COLUMNS(C, R, Multiply(a[c], b))
template <int C, int R> INLINE auto Multiply(f32 a, mat<C, R> b) { return Multiply(b, a); }
template <int C, int R> INLINE vec<f32, R> Multiply(mat<C, R> a, vec<f32, C> b) {
    vec<f32, R> sum = Multiply(a[0], b[0]);
    EACH(c, C - 1) sum = Add(sum, Multiply(a[c + 1], b[c + 1]));
    return sum;
}
template <int C, int R> INLINE mat<R, C> Transpose(mat<C, R> a) {
    mat<R, C> result;
    EACH(c, C) EACH(r, R) result[r][c] = a[c][r];
    return result;
}
template <int C, int R> INLINE vec<f32, C> Multiply(vec<f32, R> a, mat<C, R> b) { return Multiply(Transpose(b), a); }
template <int C, int K, int R> INLINE auto Multiply(mat<K, R> a, mat<C, K> b) COLUMNS(C, R, Multiply(a, b[c]))
INLINE f32 Determinant(mat<2, 2> a) { return a[0][0] * a[1][1] - a[0][1] * a[1][0]; }
INLINE f32 Determinant(mat<3, 3> a) { return Dot(a[0], Cross(a[1], a[2])); }

// Shared memory and atomics

// WGSL's workgroup memory starts zeroed.
template <class T> INLINE void zero_shared(T& variable) {
    if constexpr (sizeof(T) % 4 == 0) {
        for (u32 i = threadIdx.x; i < sizeof(T) / 4; i += WORKGROUP_SIZE) memset((u32*)&variable + i, 0, 4);
    } else if (threadIdx.x == 0) {
        variable = {};
    }
}
template <class T> INLINE T WorkgroupUniformLoad(T& variable) {
    __syncthreads();
    T value = variable;
    __syncthreads();
    return value;
}

template <class T> INLINE T AtomicLoad(T& at) { return *(volatile T*)&at; }
template <class T> INLINE void AtomicStore(T& at, T value) { *(volatile T*)&at = value; }
#define ATOMIC(name, intrinsic) template <class T> INLINE T Atomic##name(T& at, T value) { return intrinsic(&at, value); }
ATOMIC(Add, atomicAdd)
ATOMIC(Subtract, atomicSub)
ATOMIC(And, atomicAnd)
ATOMIC(InclusiveOr, atomicOr)
ATOMIC(ExclusiveOr, atomicXor)
ATOMIC(Min, atomicMin)
ATOMIC(Max, atomicMax)
ATOMIC(Exchange, atomicExch)

// Browsers only accept this in uniform control flow and workgroups are whole warps, so all lanes take part.
LIFT2(SubgroupShuffle, __shfl_sync(0xffffffff, a, b))

}

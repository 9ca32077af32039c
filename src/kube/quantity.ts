const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** A Kubernetes quantity such as `1.5Gi` in billionths, rounded up as the API server does; undefined if it is none. */
export function parseQuantity(quantity: string | number): bigint | undefined {
  const [, sign, whole = '', fraction = '', binary, decimal, exponent = 0] = QUANTITY.exec(String(quantity)) ?? [];
  if (whole + fraction === '') return undefined;
  const scaled = BigInt(whole + fraction) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary) + 1 : 0);
  const shift = 9 - fraction.length + (DECIMAL_EXPONENTS[decimal ?? ''] ?? Number(exponent));
  const unit = 10n ** BigInt(Math.abs(shift));
  const size = shift >= 0 ? scaled * unit : (scaled + unit - 1n) / unit;
  return sign === '-' ? -size : size;
}

/** Compares by value. What is absent or malformed is neither larger nor smaller than anything. */
export function isLarger(a: string | number | undefined, b: string | number | undefined): boolean {
  const [left, right] = [parseQuantity(a ?? ''), parseQuantity(b ?? '')];
  return left !== undefined && right !== undefined && left > right;
}

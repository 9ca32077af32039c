export const GROUP = 'belay.dev';
export const API_VERSION = 'belay.dev/v1alpha1';
export const FIELD_MANAGER = 'belay';

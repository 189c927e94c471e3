import type { KernelCalls } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';

/** Made at start, while the install is surely there. */
export const kernel: KernelCalls | undefined = system.kernelCalls();

// The services that keep packages, objects and a cluster's resources.
import type { HttpService } from './message.ts';
import { kubernetesService } from './stores/kubernetes.ts';
import { npmService } from './stores/npm.ts';
import { pypiService } from './stores/pypi.ts';
import { s3Service } from './stores/s3.ts';

export const storeServices: HttpService[] = [s3Service, kubernetesService, pypiService, npmService];
